//go:build deploy

package deploy

import (
	"maps"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type rule struct{ Alert, Expr string }

func alerts(t *testing.T) (rules []rule) {
	for _, group := range decode[struct{ Groups []struct{ Rules []rule } }](t, archive(t, "deploy/prometheus/alerts.yml"))[0].Groups {
		rules = append(rules, group.Rules...)
	}
	return rules
}

// samples maps series to their values, one a minute, in promtool's notation. "jm" and "tm" stand for a daemon's labels.
type samples map[string]string

// healthy is a busy cluster that has some of every trouble, and too little of each for an alert.
var healthy = samples{
	`up{jm}`:                            "1x30",
	`up{tm}`:                            "1x28 0 0",
	`process_start_time_seconds{tm}`:    "1x10 600x20",
	`process_open_fds{tm}`:              "500x30",
	`process_max_fds{tm}`:               "1000x30",
	`flott_taskmanagers{jm}`:            "1x30",
	`flott_taskmanagers_lost_total{jm}`: "0x10 1x20",
	`flott_leader_epoch{jm}`:            "2x10 0 9x19",
	`flott_etcd_used_bytes{jm}`:         "40x30",
	`flott_etcd_quota_bytes{jm}`:        "0x10 100x20",
	`flott_etcd_full{jm}`:               "0x30",
	`flott_tls_certificate_expiry_timestamp_seconds{jm}`:         "2000000x30",
	`flott_jobs_total{jm,state="FINISHED"}`:                      "0+600x30",
	`flott_jobs_total{jm,state="FAILED"}`:                        "0+30x30",
	`flott_job_phase_seconds_bucket{jm,phase="queue",le="1"}`:    "0+600x30",
	`flott_job_phase_seconds_bucket{jm,phase="queue",le="2"}`:    "0+630x30",
	`flott_job_phase_seconds_bucket{jm,phase="queue",le="+Inf"}`: "0+630x30",
	`flott_jobs_refused_total{jm}`:                               "0x28 5 5",
	`flott_requests_refused_total{jm,reason="any"}`:              "0+10x30",
	`flott_taskmanager_memory_bytes{tm}`:                         "100x30",
	`flott_taskmanager_memory_used_bytes{tm}`:                    "80x30",
}

// troubles are the changes to healthy that raise each alert, and no other.
var troubles = map[string]samples{
	"FlottNoLeader":                {`flott_taskmanagers{jm}`: "1x20 stale"},
	"FlottNoTaskManagers":          {`flott_taskmanagers{jm}`: "1x27 0x3"},
	"FlottDaemonDown":              {`up{tm}`: "1x20 0x10"},
	"FlottDaemonRestarting":        {`process_start_time_seconds{tm}`: "0+60x30"},
	"FlottTaskManagerUnregistered": {`up{tm,other="1"}`: "1x30", `up{tm}`: "1x30"},
	"FlottTaskManagersFlapping":    {`flott_taskmanagers_lost_total{jm}`: "0+1x30"},
	"FlottLeaderFlapping":          {`flott_leader_epoch{jm}`: "1+1x30"},
	"FlottEtcdFull":                {`flott_etcd_full{jm}`: "0x29 1"},
	"FlottEtcdFilling":             {`flott_etcd_used_bytes{jm}`: "60x30"},
	"FlottCertificateExpiring":     {`flott_tls_certificate_expiry_timestamp_seconds{jm}`: "1000000x30"},
	"FlottJobsFailing":             {`flott_jobs_total{jm,state="FAILED"}`: "0+100x30"},
	"FlottQueueSlow":               {`flott_job_phase_seconds_bucket{jm,phase="queue",le="1"}`: "0+500x30"},
	"FlottJobsRefused":             {`flott_jobs_refused_total{jm}`: "0+1x30"},
	"FlottRequestsRefused":         {`flott_requests_refused_total{jm,reason="any"}`: "0+100x30"},
	"FlottMemoryFull":              {`flott_taskmanager_memory_used_bytes{tm}`: "95x30"},
	"FlottFileDescriptorsLow":      {`process_open_fds{tm}`: "900x30"},
}

type object = map[string]any

// scenario is a test for promtool, in which exactly the given alerts fire after half an hour.
func scenario(name string, all samples, alerts ...string) object {
	labels := strings.NewReplacer(
		"{jm", `{flott_cluster="c",job="flott-jobmanager",instance="a"`, "{tm", `{flott_cluster="c",job="flott-taskmanager",instance="b"`)
	var input, firing []object
	for series, values := range all {
		input = append(input, object{"series": labels.Replace(series), "values": values})
	}
	for _, alert := range alerts {
		firing = append(firing, object{"labels": `{alertname="` + alert + `"}`, "value": 1})
	}
	return object{"name": name, "interval": "1m", "input_series": input, "promql_expr_test": []object{
		{"expr": `group by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": "30m", "exp_samples": firing},
	}}
}

func testRules(t *testing.T, tests ...object) {
	t.Helper()
	file := must(yaml.Marshal(object{"rule_files": []string{archive(t, "deploy/prometheus/alerts.yml")}, "tests": tests}))
	run(t, "promtool", "test", "rules", writeTemp(t, "tests.yml", string(file)))
}

func TestEachAlertFiresForItsTroubleAlone(t *testing.T) {
	t.Parallel()
	tests := []object{scenario("healthy", healthy)}
	for _, r := range alerts(t) {
		changed := maps.Clone(healthy)
		maps.Copy(changed, troubles[r.Alert])
		tests = append(tests, scenario(r.Alert, changed, r.Alert))
	}
	testRules(t, tests...)
}

func TestAlertsFireWhenTheDaemonsAreGone(t *testing.T) {
	t.Parallel()
	const on, down, gone, leads = "1x30", "1x10 0x20", "1x10 stale", `flott_taskmanagers{jm}`
	const otherJM, otherLeads = `up{flott_cluster="d",job="flott-jobmanager"}`, `flott_taskmanagers{flott_cluster="d"}`
	testRules(t,
		scenario("all are down", samples{`up{jm}`: down, `up{tm}`: down, leads: gone}, "FlottNoLeader", "FlottDaemonDown"),
		scenario("no pod is left", samples{`up{jm}`: gone, `up{tm}`: gone, leads: gone}, "FlottNoLeader", "FlottDaemonDown"),
		scenario("another cluster is left", samples{`up{jm}`: gone, leads: gone, otherJM: on, otherLeads: on}, "FlottNoLeader", "FlottDaemonDown"),
		scenario("no TaskManager is found", samples{`up{jm}`: on, `up{tm}`: gone, leads: on}, "FlottDaemonDown"),
		scenario("a pod was replaced", samples{`up{jm}`: on, `up{tm}`: gone, `up{tm,other="1"}`: "_x10 1x20", leads: on}),
		scenario("none was ever found", nil, "FlottNoLeader"),
	)
}
