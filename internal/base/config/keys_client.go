package config

import (
	"fmt"
	"slices"
	"time"
)

// The values of ResultDelivery.
const (
	DeliveryPush = "push"
	DeliveryPoll = "poll"
)

// Keys that the client reads.
var (
	ResultDelivery = register(enumKind(DeliveryPush, DeliveryPoll), spec{
		name: "client.result.delivery", scope: ScopeClient, fallback: DeliveryPush,
		description: "Whether rows stream back as they are produced or are fetched page by page.",
	})
	LocalSearch = register(boolKind(), spec{
		name: "client.local-search.enabled", scope: ScopeClient, fallback: "false",
		description: "With `-m`, answer a query that reads no table in the client, without contacting the cluster.",
	})
	RetrySleepMillis = register(intKind(0, 3_600_000), spec{
		name: "retry.sleep.interval.in.mills", scope: ScopeClient, fallback: "100", olap: "10",
		description: "The pause in milliseconds between polls, and between reconnects of a push.",
	})
	FailoverTimeout = register(durationKind(time.Millisecond), spec{
		name: "client.failover.timeout", scope: ScopeClient, fallback: "30s",
		description: "How long the client [waits for a leader](client.md#failover). If it is set, the client also waits so long for JobManagers that are all down.",
	})
	HistoryEnabled = register(boolKind(), spec{
		name: "client.history.enabled", scope: ScopeClient, fallback: "true",
		description: "Keep the shell's [history](shell.md#history) in a file from one run to the next.",
	})
	ProgressEnabled = register(boolKind(), spec{
		name: "client.progress.enabled", scope: ScopeClient, fallback: "true",
		description: "On a terminal, show a progress bar for a statement or job that has run for half a second.",
	})
	JobGraphLocalFile = register(boolKind(), spec{
		name: "client.job.graph.local.file.enabled", scope: ScopeClient, fallback: "true", olap: "false",
		description: "Submit a job graph through a file at each end. `false` sends its bytes and touches no disk.",
	})
	ClientToken = register(stringKind(), spec{
		name: "client.token", scope: ScopeClient, secret: true,
		description: "The token for a [secured cluster](client.md#secured-clusters). Give it as `FLOTT_CLIENT_TOKEN`, since other users can see a `-D`.",
	})
	ClientTokenFile = register(stringKind(), spec{
		name: "client.token-file", scope: ScopeClient,
		description: "In place of `client.token`, a file that holds the token and nothing else.",
	})
	ClientCAFile = register(stringKind(), spec{
		name: "client.tls.ca-file", scope: ScopeClient,
		description: "A PEM file of the authorities that vouch for JobManagers. With it, an address without a scheme is `https`. Empty means the system's.",
	})
)

// AccessKeys names the keys by which a client connects, each before any that its name begins with.
func AccessKeys() []string {
	return []string{ClientTokenFile.Name(), ClientToken.Name(), ClientCAFile.Name()}
}

// CheckSettable fails for a key of the client's that a session cannot hold.
func CheckSettable(name string) error {
	if slices.Contains(AccessKeys(), name) {
		return fmt.Errorf("configuration key %q cannot be set for a session; set it when the client starts", name)
	}
	return nil
}
