"""What visitors may do. `serve` sets it once, from the command line."""

import threading
from dataclasses import dataclass, field

from coach import CoachError


@dataclass
class Policy:
    shared: bool = False  # served to others, who are not the host
    booth: bool = False
    host_calls_left: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def lends_keys(self) -> bool:
        return not self.shared or self.host_calls_left > 0

    def spend(self, calls: int) -> None:
        """Count calls made with the host's keys, or refuse them."""
        with self._lock:
            if self.shared and calls > self.host_calls_left:
                raise CoachError("The host's allowance of calls is used up. Enter your own key.")
            self.host_calls_left -= calls


POLICY = Policy()
