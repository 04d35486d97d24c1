package cli

import (
	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/jobid"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// jobID is the value of --job-id.
type jobID string

func (id jobID) String() string { return string(id) }

func (jobID) Type() string { return "id" }

func (id *jobID) Set(text string) error {
	parsed, err := jobid.Parse(text)
	*id = jobID(parsed)
	return err
}

func (a *app) addJobIDFlag(command *cobra.Command) {
	command.Flags().Var(&a.jobID, "job-id", "the job's id, 32 hexadecimal digits; a job that the cluster remembers is not run again")
	completeFlag(command, "job-id", cobra.NoFileCompletions)
}

// dealJobID returns the id for each statement: the given one for the only statement that starts a job, and else none.
func dealJobID(statements []syntax.Piece, id jobID) ([]string, error) {
	ids := make([]string, len(statements))
	if id == "" {
		return ids, nil
	}
	jobs := 0
	for i, statement := range statements {
		if mayStartJob(statement.Text) {
			ids[i] = string(id)
			jobs++
		}
	}
	if jobs != 1 {
		return nil, usagef("--job-id needs one query, INSERT or CREATE TABLE AS, and the script has %d", jobs)
	}
	return ids, nil
}

// mayStartJob also holds for a statement that does not parse, so that a lone one gets its syntax error.
func mayStartJob(statement string) bool {
	parsed, err := syntax.Parse(statement)
	return err != nil || syntax.EffectsOf(parsed).Job
}
