package minicluster

import "net/http"

// Handler returns the JobManager's REST API, for a caller that serves it on a socket.
func (c *Cluster) Handler() http.Handler { return c.handler }
