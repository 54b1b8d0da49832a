"""What one ticket, or the planner, is doing."""

import time
from dataclasses import dataclass, field


@dataclass
class Row:
    started: float = field(default_factory=time.monotonic)
    activity: str = "starting"
    waiting_until: float = 0
    cost: str = ""
    ended: float | None = None
    ok: bool = True

    def elapsed(self) -> str:
        seconds = int((self.ended or time.monotonic()) - self.started)
        return f"{seconds // 60}:{seconds % 60:02}"

    def doing(self) -> str:
        left = self.waiting_until - time.monotonic()
        return f"{self.activity} in {left:.0f} s" if left > 0 else self.activity
