package postern

// A Code says why a call failed. Test for one with [errors.Is].
type Code string

const (
	InvalidArgument    Code = "invalid_argument"    // The request is wrong, and nothing was changed.
	Unauthenticated    Code = "unauthenticated"     // The key is unknown, revoked or expired.
	PermissionDenied   Code = "permission_denied"   // The key may not do this, or not for that tenant.
	NotFound           Code = "not_found"           // It does not exist, or it is someone else's.
	AlreadyExists      Code = "already_exists"      // An idempotency key or an external id is taken.
	FailedPrecondition Code = "failed_precondition" // The state of things forbids it.
	ResourceExhausted  Code = "resource_exhausted"  // The key's or the server's limit was reached.
	Aborted            Code = "aborted"             // The database was busy, or an earlier try is at work.
	Unavailable        Code = "unavailable"         // No answer came. The call may have taken effect.
	DeadlineExceeded   Code = "deadline_exceeded"   // No answer came in time. It may have taken effect.
	Unknown            Code = "unknown"             // The answer was not Postern's.
)

func (c Code) Error() string { return string(c) }

// An Error is the failure of a call to the API.
type Error struct {
	Code Code
	// Message names the field, and then the cause.
	Message string
	cause   error
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns the network's error, if there was one.
func (e *Error) Unwrap() error { return e.cause }

// Transient reports whether the same call may work later. If so, the client has already tried several times.
func (e *Error) Transient() bool {
	switch e.Code {
	case ResourceExhausted, Aborted, Unavailable, DeadlineExceeded:
		return true
	}
	return false
}
