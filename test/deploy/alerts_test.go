//go:build deploy

package deploy

import (
	"cmp"
	"maps"
	"slices"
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
	`flott_leader_terms_total{jm}`:      "0x10 1x20",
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
	"FlottLeaderFlapping":          {`flott_leader_terms_total{jm}`: "0+1x30"},
	"FlottCertificateExpiring":     {`flott_tls_certificate_expiry_timestamp_seconds{jm}`: "1000000x30"},
	"FlottJobsFailing":             {`flott_jobs_total{jm,state="FAILED"}`: "0+100x30"},
	"FlottQueueSlow":               {`flott_job_phase_seconds_bucket{jm,phase="queue",le="1"}`: "0+500x30"},
	"FlottJobsRefused":             {`flott_jobs_refused_total{jm}`: "0+1x30"},
	"FlottRequestsRefused":         {`flott_requests_refused_total{jm,reason="any"}`: "0+100x30"},
	"FlottMemoryFull":              {`flott_taskmanager_memory_used_bytes{tm}`: "95x30"},
	"FlottFileDescriptorsLow":      {`process_open_fds{tm}`: "900x30"},
}

func TestEachAlertFiresForItsTroubleAlone(t *testing.T) {
	t.Parallel()
	type object = map[string]any
	labels := strings.NewReplacer(
		"{jm", `{flott_cluster="c",job="flott-jobmanager",instance="a"`, "{tm", `{flott_cluster="c",job="flott-taskmanager",instance="b"`)
	var tests []object
	for _, r := range slices.Concat(alerts(t), []rule{{}}) {
		changed := maps.Clone(healthy)
		maps.Copy(changed, troubles[r.Alert])
		var input, firing []object
		for series, values := range changed {
			input = append(input, object{"series": labels.Replace(series), "values": values})
		}
		if r.Alert != "" {
			firing = []object{{"labels": `{alertname="` + r.Alert + `"}`, "value": 1}}
		}
		tests = append(tests, object{"name": cmp.Or(r.Alert, "healthy"), "interval": "1m", "input_series": input, "promql_expr_test": []object{
			{"expr": `count by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": "30m", "exp_samples": firing},
		}})
	}
	file := must(yaml.Marshal(object{"rule_files": []string{archive(t, "deploy/prometheus/alerts.yml")}, "tests": tests}))
	run(t, "promtool", "test", "rules", writeTemp(t, "tests.yml", string(file)))
}
