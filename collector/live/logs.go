package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	tailLines = 100
	// maxTailBytes allows for long lines. The server counts it from the first line of the tail.
	maxTailBytes = 1 << 20
)

// Logs reads containers' logs from the clusters that it names.
type Logs map[string]Options

// Tail returns the last lines that a container wrote, in its current run or the one before.
// They are as the container wrote them: the caller masks and shortens them.
func (l Logs) Tail(ctx context.Context, cluster, namespace, pod, container string, previous bool) (string, error) {
	options, known := l[cluster]
	if !known {
		return "", fmt.Errorf("%s is not read through a kubeconfig", cluster)
	}
	if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(pod)) > 0 {
		return "", fmt.Errorf("%q in %q is not the name of a pod", pod, namespace)
	}
	tail, err := readTail(ctx, options, "/api/v1/namespaces/"+namespace+"/pods/"+pod+"/log", url.Values{
		"container": {container}, "previous": {strconv.FormatBool(previous)},
		"tailLines": {strconv.Itoa(tailLines)}, "limitBytes": {strconv.Itoa(maxTailBytes)},
	})
	if statusOf(err) == http.StatusForbidden {
		return "", fmt.Errorf("forbidden: the kubeconfig's user needs get on pods/log in %s", namespace)
	} else if err != nil {
		return "", errors.New(diagnose(err).cause)
	}
	if len(tail) == maxTailBytes { // Half a line may hold half a secret, which masking would not know.
		tail = tail[:strings.LastIndexByte(tail, '\n')+1] + "[cut here: the later lines are too long to read]\n"
	}
	return tail, nil
}

func readTail(ctx context.Context, options Options, path string, query url.Values) (string, error) {
	c, err := connect(ctx, options)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	body, err := c.open(ctx, path, query)
	if err != nil {
		return "", err
	}
	defer body.Close()
	tail, err := io.ReadAll(io.LimitReader(body, maxTailBytes))
	return string(tail), err
}
