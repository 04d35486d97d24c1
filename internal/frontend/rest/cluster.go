package rest

import (
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"github.com/flottdb/flott/internal/cluster/dispatcher"
)

// FlinkVersion is the release of Flink whose answers the routes follow.
const FlinkVersion = "2.2.0"

func (s *server) overview(w *response, _ call) error {
	o := s.Dispatcher.Overview()
	return w.json(http.StatusOK, object{
		"taskmanagers": o.TaskManagers, "slots-total": o.Slots, "slots-available": o.FreeSlots,
		"jobs-running": o.Running, "jobs-queued": o.Queued, "jobs-finished": o.Finished, "jobs-cancelled": o.Canceled, "jobs-failed": o.Failed,
		"flink-version": FlinkVersion, "flink-commit": s.Version, "flott-version": s.Version, "flight-sql-port": s.FlightSQLPort,
	})
}

func (s *server) dashboardConfig(w *response, _ call) error {
	return w.json(http.StatusOK, object{
		"refresh-interval": 3000, "timezone-name": "Coordinated Universal Time", "timezone-offset": 0,
		"flink-version": FlinkVersion, "flink-revision": s.Version, "flott-version": s.Version,
		"features": object{"web-submit": false, "web-cancel": true, "web-rescale": false, "web-history": false},
	})
}

func (s *server) jobManagerConfig(w *response, _ call) error {
	var entries []object
	for _, entry := range s.Config.Entries() {
		entries = append(entries, object{"key": entry.Name, "value": entry.Value})
	}
	return w.json(http.StatusOK, entries)
}

func (s *server) taskManagers(w *response, _ call) error {
	list := []object{}
	for _, tm := range s.Dispatcher.TaskManagers() {
		list = append(list, describeTaskManager(tm))
	}
	return w.json(http.StatusOK, object{"taskmanagers": list})
}

func (s *server) taskManager(w *response, r call) error {
	id, _ := url.PathUnescape(chi.URLParam(r.Request, "id"))
	for _, tm := range s.Dispatcher.TaskManagers() {
		if tm.ID == id {
			return w.json(http.StatusOK, describeTaskManager(tm))
		}
	}
	return Errorf(http.StatusNotFound, "no TaskManager %.100q is registered", id)
}

func describeTaskManager(tm dispatcher.TaskManagerInfo) object {
	resource := func(managedBytes int64) object {
		return object{
			"cpuCores": tm.Cores, "managedMemory": managedBytes >> 20,
			"taskHeapMemory": 0, "taskOffHeapMemory": 0, "networkMemory": 0, "extendedResources": object{},
		}
	}
	free := max(tm.ManagedMemory-tm.UsedMemory, 0)
	return object{
		"id": tm.ID, "path": tm.DataAddress, "dataPort": tm.DataPort, "metricsPort": tm.MetricsPort, "jmxPort": -1, "draining": tm.Draining,
		// Despite its name, Flink gives the time of the heartbeat here.
		"timeSinceLastHeartbeat": epochMillis(tm.LastHeartbeat),
		"slotsNumber":            tm.Slots, "freeSlots": tm.FreeSlots,
		"totalResource": resource(tm.ManagedMemory), "freeResource": resource(free),
		"hardware": object{"cpuCores": tm.Cores, "physicalMemory": tm.PhysicalMemory, "freeMemory": free, "managedMemory": tm.ManagedMemory},
		"memoryConfiguration": object{
			"managedMemory": tm.ManagedMemory, "totalFlinkMemory": tm.ManagedMemory, "totalProcessMemory": tm.ManagedMemory,
			"frameworkHeap": 0, "taskHeap": 0, "frameworkOffHeap": 0, "taskOffHeap": 0, "networkMemory": 0, "jvmMetaspace": 0, "jvmOverhead": 0,
		},
	}
}
