// Package postern is Postern's SDK.
//
// [Emit] writes an event in the application's own transaction, and package posternpgx does the same
// for pgx. A [Client] makes the API's calls, and listens on pull endpoints. A [Receiver] verifies
// webhooks. Package posterntest shows a test what its code has emitted.
package postern
