package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/flottdb/flott/internal/base/config"
)

// completeFlag tells bash, zsh and fish how to complete a flag's value.
func completeFlag(command *cobra.Command, flag string, values cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, values); err != nil {
		panic(err)
	}
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// completeDefine completes the key of -D, and then its value if it has few.
func completeDefine(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	key, _, atValue := strings.Cut(typed, "=")
	var found []string
	for _, entry := range config.Default().Entries() {
		if !atValue && strings.HasPrefix(entry.Name, key) {
			found = append(found, entry.Name+"=")
		} else if entry.Name == key {
			for _, value := range choices(entry.Expected) {
				found = append(found, key+"="+value)
			}
			return found, cobra.ShellCompDirectiveNoFileComp
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// choices returns the words of a phrase such as "a, b or c", and nothing for any other description of a key's values.
func choices(expected string) []string {
	words := strings.Split(strings.ReplaceAll(strings.TrimPrefix(expected, "one of "), " or ", ", "), ", ")
	if len(words) < 2 || strings.Contains(strings.Join(words, ""), " ") {
		return nil
	}
	return words
}

// addCompletionCommand adds the command that writes completion scripts, with examples.
func addCompletionCommand(root *cobra.Command) {
	examples := map[string]string{
		"bash":       "  source <(client completion bash)",
		"zsh":        "  source <(client completion zsh)",
		"fish":       "  client completion fish | source",
		"powershell": "  client completion powershell | Out-String | Invoke-Expression",
	}
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  client help bundle add"
		case "completion":
			command.Example = examples["bash"] + "\n" + examples["zsh"] + "\n" + examples["fish"]
			for _, shell := range command.Commands() {
				shell.Example = examples[shell.Name()]
			}
		}
	}
}
