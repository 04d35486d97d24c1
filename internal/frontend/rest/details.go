package rest

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/jobstats"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
)

// jobDetails describes a job and its vertices in Flink's shape.
func (s *server) jobDetails(w *response, _ call, job *dispatcher.Job) error {
	info := job.Info()
	vertices, nodes := []object{}, []object{}
	for v := range info.Vertices {
		vertices = append(vertices, describeVertex(info, v))
		nodes = append(nodes, planNode(info.Vertices[v], v))
	}
	return w.json(http.StatusOK, object{
		"jid": info.ID, "name": info.Name, "isStoppable": false, "state": info.State, "job-type": "BATCH",
		"start-time": epochMillis(info.Submitted), "end-time": epochMillis(info.Ended), "duration": duration(info).Milliseconds(),
		"maxParallelism": -1, "now": time.Now().UnixMilli(), "timestamps": stateTimes(info),
		"vertices": vertices, "status-counts": taskCounts(info.State, len(vertices)), "pending-operators": 0,
		"plan": object{"jid": info.ID, "name": info.Name, "type": "BATCH", "nodes": nodes},
	})
}

func stateTimes(info dispatcher.JobInfo) map[lifecycle.State]int64 {
	times := map[lifecycle.State]int64{
		"FAILING": 0, "FAILED": 0, "CANCELLING": 0, "CANCELED": 0, "FINISHED": 0, "RESTARTING": 0, "SUSPENDED": 0, "RECONCILING": 0,
	}
	times[info.State] = epochMillis(info.Modified)
	times["INITIALIZING"], times["CREATED"] = epochMillis(info.Submitted), epochMillis(info.Submitted)
	times["RUNNING"] = max(epochMillis(info.Started), 0)
	return times
}

func vertexID(position int) string { return fmt.Sprintf("%032x", position+1) }

// output returns the step whose rows leave the vertex.
func output(vertex dispatcher.VertexInfo) jobstats.Step {
	return vertex.Steps[len(vertex.Steps)-1]
}

func describeVertex(info dispatcher.JobInfo, position int) object {
	vertex := info.Vertices[position]
	var readRows, readBytes int64
	for _, input := range vertex.Inputs {
		sent := output(info.Vertices[input.Vertex])
		readRows, readBytes = readRows+sent.Rows, readBytes+sent.Bytes
	}
	var busy time.Duration
	for _, step := range vertex.Steps {
		busy += step.Busy
	}
	complete := !info.Ended.IsZero()
	return object{
		"id": vertexID(position), "slotSharingGroupId": info.ID, "name": vertex.Name,
		"maxParallelism": vertex.Parallelism, "parallelism": vertex.Parallelism, "status": taskState(info.State),
		"start-time": epochMillis(info.Started), "end-time": epochMillis(info.Ended), "duration": duration(info).Milliseconds(),
		"tasks": taskCounts(info.State, vertex.Parallelism),
		"metrics": object{
			"read-bytes": readBytes, "read-bytes-complete": complete, "read-records": readRows, "read-records-complete": complete,
			"write-bytes": output(vertex).Bytes, "write-bytes-complete": complete, "write-records": output(vertex).Rows, "write-records-complete": complete,
			"accumulated-backpressured-time": 0, "accumulated-idle-time": 0, "accumulated-busy-time": milliseconds(busy),
		},
	}
}

func planNode(vertex dispatcher.VertexInfo, position int) object {
	// Flink's description is HTML.
	var steps []string
	for _, step := range vertex.Steps {
		steps = append(steps, html.EscapeString(step.Name))
	}
	node := object{
		"id": vertexID(position), "parallelism": vertex.Parallelism, "description": strings.Join(steps, "<br/>"),
		"operator": "", "operator_strategy": "", "optimizer_properties": object{},
	}
	var inputs []object
	for number, input := range vertex.Inputs {
		exchange := "pipelined"
		if input.Blocking {
			exchange = "blocking"
		}
		inputs = append(inputs, object{"num": number, "id": vertexID(input.Vertex), "ship_strategy": input.Distribution, "exchange": exchange})
	}
	if inputs != nil {
		node["inputs"] = inputs
	}
	return node
}
