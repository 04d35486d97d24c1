// Package client is the REST client that the client program and the public Go packages share.
// It talks to a cluster only over HTTP, and links no engine: of the folders below it, it may import the SQL parser, data and base.
package client
