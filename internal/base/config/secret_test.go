package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestErrorsHideSecrets(t *testing.T) {
	var cases []Sources
	for _, define := range []string{
		"s3.secret-key CANARY", "s3.secret-key:CANARY", "s3.secret-key:CANARY==", "s3.secret.key: CANARY=", "CANARY", "s3.secretkey=CANARY",
		"s3.endpoint=https://user:CANARY@host", "s3.endpoint=https://host/?token=CANARY", "s3.endpoint https://user:CANARY@host",
		"high-availability.etcd.endpoints=root:CANARY@host:2379", "fs.allowed-paths=/data;s3://id:CANARY@bucket",
	} {
		cases = append(cases, Sources{Defines: []string{define}})
	}
	for _, text := range []string{
		"s3.secret-key: *CANARY", "s3.secret-key: !!int CANARY", "CANARY", "s3.secret-key: {{CANARY}}", "s3.secret-key: {CANARY: 1}",
		"s3.secret-key: \"CANARY", "s3.secret-key: @CANARY", "s3.secret-key CANARY: 1", "s3.secret-key: CANARY\ns3.secret-key: CANARY",
	} {
		cases = append(cases, Sources{File: filepath.Join(t.TempDir(), "flott.yaml")})
		if err := os.WriteFile(cases[len(cases)-1].File, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, sources := range append(cases, Sources{Environ: []string{"FLOTT_S3_SECRETKEY=CANARY"}}) {
		if _, err := Load(sources); err == nil || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("%+v: %v", sources, err)
		}
	}
}

func TestEntriesHideSecrets(t *testing.T) {
	values := map[string]string{CheckpointDir.Name(): "s3://id:CANARY@bucket"}
	for _, d := range registry {
		if slices.ContainsFunc([]string{"password", "token", "secret", "-key"}, func(end string) bool { return strings.HasSuffix(d.name, end) }) {
			values[d.name] = "CANARY"
		}
	}
	c, err := Default().With(values)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range c.Entries() {
		if strings.Contains(fmt.Sprint(entry), "CANARY") {
			t.Error(entry)
		}
	}
}
