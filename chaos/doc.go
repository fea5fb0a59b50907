// Package chaos breaks real gateways and databases under load, and checks from the clients'
// own records that no money was lost or doubled. It holds only tests, which need Linux.
// docs/reliability.md has the method.
package chaos
