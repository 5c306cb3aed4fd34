package repository

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall/rollcall/shared/model/redact"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// gitTimeout covers all the questions put to git, none of which uses the network.
const gitTimeout = time.Minute

// readCheckout asks the git program, which alone knows every layout of a checkout.
func (l *loader) readCheckout(ctx context.Context, dir string) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	ignored, err := git(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		l.skip(".git", "read as a plain folder, because git failed: %s", strings.ReplaceAll(err.Error(), dir, "."))
		return
	}
	for name := range strings.SplitSeq(ignored, "\x00") {
		l.ignored[strings.TrimSuffix(name, "/")] = true
	}

	// From here on a failure means that the checkout lacks the fact: no remote, no commit, no branch.
	ask := func(args ...string) string {
		answer, _ := git(ctx, dir, args...)
		return answer
	}
	origin := "origin"
	if remotes := strings.Fields(ask("remote")); len(remotes) > 0 && !slices.Contains(remotes, origin) {
		origin = remotes[0]
	}
	if remote := ask("config", "--get", "remote."+origin+".url"); !filepath.IsAbs(remote) {
		l.repository.Remote = redact.URL(remote)
	}
	l.repository.Branch = cleanLine(ask("symbolic-ref", "--quiet", "--short", "HEAD"))
	l.repository.DefaultBranch = cleanLine(defaultBranch(ask, origin))
	l.repository.LastCommit = parseCommit(ask("log", "-1", "--no-show-signature", "--format=%H%x00%ct%x00%an%x00%s"))
}

// defaultBranch is the remote's HEAD. CI checkouts and repositories that were never cloned lack
// that, so one conventional name is accepted if it is the only one there. Otherwise it is unknown.
func defaultBranch(ask func(...string) string, origin string) string {
	remote := "refs/remotes/" + origin + "/"
	if head := ask("symbolic-ref", "--quiet", remote+"HEAD"); head != "" {
		return strings.TrimPrefix(head, remote)
	}
	var found []string
	for _, name := range []string{"main", "master", "trunk"} {
		if ask("for-each-ref", "--count=1", remote+name, "refs/heads/"+name) != "" {
			found = append(found, name)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return ""
}

func parseCommit(line string) snapshot.Commit {
	fields := strings.SplitN(line, "\x00", 4)
	if len(fields) < 4 {
		return snapshot.Commit{}
	}
	commit := snapshot.Commit{ID: fields[0], Author: cleanLine(fields[2]), Subject: cleanLine(fields[3])}
	if seconds, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
		commit.Time = time.Unix(seconds, 0).UTC()
	}
	return commit
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	// core.fsmonitor names a program, which a checkout's own configuration must not get to run.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "core.fsmonitor=false", "--no-optional-locks"}, args...)...)
	// Inside a git hook these point at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", errors.New(reason)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
