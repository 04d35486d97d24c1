// Package deploy tests the files in deploy/. The tests that run programs have the tag deploy, and .ci/test-deploy runs them.
package deploy

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

const shipped = "../../deploy/"

// daemon is how a deployment starts one of the programs.
type daemon struct {
	program  string
	file     string // the text of its --config, if it has one
	environ  []string
	killedIn time.Duration // from SIGTERM to SIGKILL
	ports    []string      // those that its probes, health checks and services use
	writable []string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// decode returns the documents of a YAML or JSON file.
func decode[T any](t *testing.T, path string) (documents []T) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(read(t, path)))
	for {
		var document T
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		documents = append(documents, document)
	}
}

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// systemdDaemons returns the JobManager and the TaskManager of the units, with a file as their configuration.
func systemdDaemons(t *testing.T, file string) (daemons []daemon) {
	for _, program := range []string{"jobmanager", "taskmanager"} {
		unit := read(t, shipped+"systemd/flott-"+program+".service")
		if want := "\nExecStart=/opt/flott/bin/" + program + " --config /etc/flott/flott.yaml\n"; !strings.Contains(unit, want) {
			t.Fatalf("the unit lacks %q", want)
		}
		d := daemon{program: program, file: read(t, file), killedIn: must(time.ParseDuration(matches(`\nTimeoutStopSec=(\d+)`, unit)[0] + "s"))}
		for directive, parent := range map[string]string{"ReadWritePaths": "", "StateDirectory": "/var/lib/", "CacheDirectory": "/var/cache/"} {
			for _, path := range matches(`\n`+directive+`=(.*)`, unit) {
				d.writable = append(d.writable, parent+path)
			}
		}
		daemons = append(daemons, d)
	}
	return daemons
}

type composeService struct {
	Command, Ports, Volumes []string
	Environment             map[string]string
	Healthcheck             struct{ Test []string }
	StopGracePeriod         time.Duration `yaml:"stop_grace_period"`
}

func (s composeService) environ() (environ []string) {
	for name, value := range s.Environment {
		environ = append(environ, name+"="+value)
	}
	return environ
}

func composeServices(t *testing.T) map[string]composeService {
	return decode[struct{ Services map[string]composeService }](t, shipped+"docker/compose.yaml")[0].Services
}

func composeDaemons(t *testing.T) (daemons []daemon) {
	services := composeServices(t)
	for _, s := range []composeService{services["jobmanager"], services["taskmanager"]} {
		daemons = append(daemons, daemon{
			program: strings.Join(s.Command, " "), environ: s.environ(), killedIn: s.StopGracePeriod,
			ports:    matches(`:(\d+)\b`, strings.Join(append(s.Ports, s.Healthcheck.Test...), " ")),
			writable: matches(`(?m)(?:^|:)(/[^:\n]*)$`, strings.Join(s.Volumes, "\n")),
		})
	}
	return daemons
}

type pod struct {
	ServiceLinks *bool `yaml:"enableServiceLinks"`
	GraceSeconds int   `yaml:"terminationGracePeriodSeconds"`
	Containers   []struct {
		Command []string
		Env     []struct {
			Name, Value string
			ValueFrom   map[string]map[string]string `yaml:"valueFrom"`
		}
		Ports  []map[string]string
		Mounts []map[string]string `yaml:"volumeMounts"`
	}
}

func kubernetesDaemons(t *testing.T) (daemons []daemon) {
	for _, program := range []string{"jobmanager", "taskmanager"} {
		p := decode[struct {
			Spec struct{ Template struct{ Spec pod } }
		}](t, shipped+"kubernetes/"+program+".yaml")[0].Spec.Template.Spec
		if p.ServiceLinks == nil || *p.ServiceLinks {
			t.Errorf("the %s would get the variables of the Service flott", program)
		}
		c := p.Containers[0]
		d := daemon{
			program: c.Command[0], file: read(t, shipped+"kubernetes/"+filepath.Base(c.Command[2])),
			killedIn: time.Duration(p.GraceSeconds) * time.Second,
		}
		for _, variable := range c.Env {
			if variable.ValueFrom["fieldRef"]["fieldPath"] == "status.podIP" {
				variable.Value = "127.0.0.1"
			}
			d.environ = append(d.environ, variable.Name+"="+variable.Value)
		}
		for _, port := range c.Ports {
			d.ports = append(d.ports, port["containerPort"])
		}
		for _, mount := range c.Mounts {
			if mount["readOnly"] != "true" {
				d.writable = append(d.writable, mount["mountPath"])
			}
		}
		daemons = append(daemons, d)
	}
	return daemons
}
