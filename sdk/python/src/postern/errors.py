"""What a call to the API raises. A message names the field, and then the cause."""

from typing import ClassVar


class PosternError(Exception):
    """A call failed. Raised as it is for an answer that none of its subclasses describes."""

    code: ClassVar[str] = "unknown"

    transient: ClassVar[bool] = False
    """Whether the same call may work later. If so, the client has already tried several times."""


class InvalidArgument(PosternError):
    """The request is wrong, and nothing was changed."""

    code = "invalid_argument"


class Unauthenticated(PosternError):
    """The key is unknown, revoked or expired."""

    code = "unauthenticated"


class PermissionDenied(PosternError):
    """The key may not do this, or the request names another tenant."""

    code = "permission_denied"


class NotFound(PosternError):
    """It does not exist, or it belongs to another tenant or environment."""

    code = "not_found"


class AlreadyExists(PosternError):
    """An idempotency key was used for something else, or an `external_id` is taken."""

    code = "already_exists"


class FailedPrecondition(PosternError):
    """The state of things forbids it, or a confirmation is missing."""

    code = "failed_precondition"


class ResourceExhausted(PosternError):
    """The key's rate limit or one of the server's limits was reached."""

    code = "resource_exhausted"
    transient = True


class Aborted(PosternError):
    """The database was busy, or an earlier try of this call is still at work."""

    code = "aborted"
    transient = True


class Unavailable(PosternError):
    """Postern could not be reached, or its answer was lost. The call may have taken effect."""

    code = "unavailable"
    transient = True


class DeadlineExceeded(PosternError):
    """No answer came in time. The call may have taken effect."""

    code = "deadline_exceeded"
    transient = True
