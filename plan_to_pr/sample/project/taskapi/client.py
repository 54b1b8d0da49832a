"""A command-line client. It knows the service only by its URL."""

import argparse
from collections.abc import Callable
from http.client import HTTPConnection


def fetch(server: str, path: str) -> bytes:
    connection = HTTPConnection(server, timeout=10)
    connection.request("GET", path)
    return connection.getresponse().read()


def main(argv: list[str] | None = None, get: Callable[[str, str], bytes] = fetch) -> None:
    parser = argparse.ArgumentParser(prog="taskapi.client")
    parser.add_argument("path")
    parser.add_argument("--server", default="127.0.0.1:8000")
    options = parser.parse_args(argv)
    print(get(options.server, options.path).decode())


if __name__ == "__main__":
    main()
