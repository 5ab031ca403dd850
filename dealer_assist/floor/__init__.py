"""Ships journals between machines over NATS JetStream. Internal to Dealer Assist.

It needs the extra `[floor]`. docs/many-machines.md explains what it promises.
"""

from dealer_assist.floor._link import Link
from dealer_assist.floor._restore import restore_tables
from dealer_assist.floor._servers import FloorError

__all__ = ["FloorError", "Link", "restore_tables"]
