"""Hard limits on input. Each is refused by name."""

MAX_REQUEST_BYTES = 100_000
MAX_REQUEST_FILE_BYTES = 5_000_000
MAX_REQUEST_FILE_LINES = 50_000
MAX_REPLY_BYTES = 8_000_000
MAX_MARKER_LINES = 20_000
MAX_JSON_DEPTH = 64
MAX_JSON_VALUES = 100_000
MAX_TICKETS = 50
MAX_TASKS_PER_TICKET = 30
MAX_FILE_BYTES = 1_000_000
MAX_EDITS_PER_REPLY = 500
# Of what programs write: state files, coverage reports and a hook's input.
MAX_DATA_BYTES = 64_000_000

REPLY_TOO_LONG = "it is over the 8 MB reply limit"
DATA_TOO_LONG = "is over the limit of 64 MB"
