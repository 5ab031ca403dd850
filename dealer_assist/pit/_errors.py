"""Why the pit turns a caller away, beyond what the engine refuses."""

from dealer_assist.game import DealerAssistError, IllegalError, MalformedError


class NotFoundError(DealerAssistError):
    pass


class NotSignedInError(DealerAssistError):
    pass


class ForbiddenError(DealerAssistError):
    pass


class NeedsSupervisorError(ForbiddenError):
    pass


class NeedsReasonError(MalformedError):
    pass


class StaleError(IllegalError):
    """The caller acted on a screen that the table has moved on from."""


class KeyReusedError(IllegalError):
    """A request key came again with another command."""


class ElsewhereError(IllegalError):
    """The table is run by another machine."""


class ThrottledError(DealerAssistError):
    def __init__(self, wait_s: int) -> None:
        super().__init__(f"too many wrong tries: wait {wait_s} seconds")
        self.wait_s = wait_s
