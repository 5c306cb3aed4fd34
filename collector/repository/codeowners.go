package repository

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/shared/model/backstage"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// maxCodeOwnerBytes keeps the repository's record within what one push may hold of a record.
const maxCodeOwnerBytes = 64 << 10

var (
	// codeOwnersFiles are in GitHub's order of precedence, then GitLab's and Bitbucket's.
	codeOwnersFiles = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS", ".bitbucket/CODEOWNERS"}
	// gitlabSection is "[Name][approvals] @default-owners".
	gitlabSection = regexp.MustCompile(`^\^?\[[^\]]+\](?:\[\d+\])?(\s.*)?$`)
	// patternAndOwners allows escaped spaces in the pattern.
	patternAndOwners = regexp.MustCompile(`^((?:\\.|\S)+)(.*)$`)
	patternEscapes   = strings.NewReplacer(`\ `, " ", `\#`, "#")
)

func (l *loader) readCodeOwners() {
	for _, file := range codeOwnersFiles {
		text, err := l.read(file)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errLeaves) {
			continue // The walk has reported the link.
		}
		if err != nil {
			l.skip(file, "%v", err)
			continue
		}
		rules, size := parseCodeOwners(string(text)), 0
		for _, rule := range rules {
			size += len(rule.Pattern) + len(strings.Join(rule.Owners, " "))
		}
		if size > maxCodeOwnerBytes {
			// Any rule may override those before it, so a part of the file would name wrong owners.
			l.skip(file, "its rules are larger than %d KiB", maxCodeOwnerBytes>>10)
			return
		}
		l.repository.CodeOwners = rules
		return
	}
}

func parseCodeOwners(text string) []snapshot.CodeOwnerRule {
	var rules []snapshot.CodeOwnerRule
	var sectionOwners []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if section := gitlabSection.FindStringSubmatch(line); section != nil {
			sectionOwners = ownersIn(section[1])
			continue
		}
		match := patternAndOwners.FindStringSubmatch(line)
		if match == nil || line[0] == '#' {
			continue
		}
		rule := snapshot.CodeOwnerRule{Pattern: cleanLine(patternEscapes.Replace(match[1])), Owners: ownersIn(match[2])}
		if rule.Owners == nil {
			rule.Owners = sectionOwners
		}
		rules = append(rules, rule)
	}
	return rules
}

func ownersIn(text string) []string {
	text, _, _ = strings.Cut(text, "#")
	var owners []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if strings.Contains(word, "@") {
			owners = append(owners, cleanLine(word))
		}
	}
	return owners
}

// ownedPaths matches as gitignore does, except that "docs/*" stops at the folder's own files.
func ownedPaths(pattern string) (*regexp.Regexp, error) {
	prefix, suffix := `^(?:.*/)?`, `(?:/.*)?$`
	if strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		prefix = `^`
	}
	if strings.HasSuffix(pattern, "/*") {
		suffix = `$`
	}
	if pattern == "/" {
		pattern = "**"
	}
	return regexp.Compile(prefix + globExpression(strings.Trim(pattern, "/")) + suffix)
}

// fillOwners gives an entity that names no owner the code owner of its descriptor, as Backstage can.
func (l *loader) fillOwners() {
	rules := l.repository.CodeOwners
	patterns := make([]*regexp.Regexp, len(rules))
	for i, rule := range rules {
		patterns[i], _ = ownedPaths(rule.Pattern) // One that does not compile matches nothing.
	}
	for ref, entity := range l.entities {
		kind := backstage.SplitRef(ref).Kind
		if entity.Owner.Value != "" || kind == backstage.Group || kind == backstage.User {
			continue
		}
		for i, pattern := range slices.Backward(patterns) {
			if pattern == nil || !pattern.MatchString(entity.File) {
				continue
			}
			if owner, ok := preferredOwner(rules[i].Owners); ok {
				entity.Owner = snapshot.Fact{Value: owner.String(), From: backstage.FromCodeOwners}
				entity.Team = owner.Name
				l.entities[ref] = entity
			}
			break
		}
	}
}

// preferredOwner is the first team, else the first person.
func preferredOwner(owners []string) (backstage.Ref, bool) {
	if len(owners) == 0 {
		return backstage.Ref{}, false
	}
	first := max(0, slices.IndexFunc(owners, func(owner string) bool { return strings.Contains(owner, "/") }))
	owner, err := backstage.OwnerRef("@"+strings.TrimPrefix(owners[first], "@"), "")
	return owner, err == nil
}
