"""The failures that users meet. Each door turns them into a message, in one place."""


class CribleError(Exception):
    """An expected failure: what went wrong and, where there is one, what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause.rstrip('.')}. {self.remedy}" if self.remedy else self.cause


class InvalidInput(CribleError):
    """A value or a file is malformed or over a limit."""


class NotFound(CribleError):
    """The named thing does not exist, or the caller may not know that it does."""


class Unavailable(CribleError):
    """A program, a service or a store that the job needs cannot be had now."""
