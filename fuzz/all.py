"""Every target, by name."""

from fuzz import gate_files, outputs, replies, user_files

TARGETS = {
    target.check.__name__: target
    for module in (replies, user_files, gate_files, outputs)
    for target in module.TARGETS
}
