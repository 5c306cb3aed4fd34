package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandLine is a command line, maybe unfinished, with its words sorted by what they are.
type commandLine struct {
	command *kong.Node
	// options holds the commands' names and the flags with their values.
	options, arguments []string
	// awaited is the flag whose value comes next.
	awaited *kong.Flag
}

func readLine(top *kong.Node, words []string) commandLine {
	line := commandLine{command: top}
	for _, word := range words {
		child := slices.IndexFunc(line.command.Children, func(node *kong.Node) bool { return node.Name == word })
		switch {
		case line.awaited != nil && word == "=": // In completion, Bash splits --flag=value into three words.
		case line.awaited != nil:
			line.awaited = nil
		case strings.HasPrefix(word, "-") && word != "-":
			for _, flag := range slices.Concat(line.command.AllFlags(true)...) {
				if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
					line.awaited = flag
				}
			}
		case child >= 0:
			line.command = line.command.Children[child]
		default:
			line.arguments = append(line.arguments, word)
			continue
		}
		line.options = append(line.options, word)
	}
	return line
}

// argumentsLast lets a person add one more term to the end of a query, after its flags.
// The parser wants a list of arguments in one piece.
func argumentsLast(top *kong.Node, words []string) []string {
	line := readLine(top, words)
	if line.command.Name != "query" && line.command.Name != "get" || line.awaited != nil || slices.Contains(words, "--") {
		return words
	}
	return slices.Concat(line.options, line.arguments)
}
