package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"time"
)

const (
	pageSize = 500
	// pageLimit is above the API server's own limit of a minute for a request.
	pageLimit = 90 * time.Second
)

type listMetadata struct {
	ResourceVersion string `json:"resourceVersion"`
	Continue        string `json:"continue"`
}

// list hands each object of a collection to visit, holding only one at a time, and returns the
// version to watch from.
func (c *client) list(ctx context.Context, path string, visit func(json.RawMessage)) (resourceVersion string, err error) {
	query := url.Values{"limit": {strconv.Itoa(pageSize)}}
	for {
		page, err := c.page(ctx, path, query, visit)
		if err != nil || page.Continue == "" {
			return page.ResourceVersion, err
		}
		query.Set("continue", page.Continue)
	}
}

func (c *client) page(ctx context.Context, path string, query url.Values, visit func(json.RawMessage)) (listMetadata, error) {
	ctx, cancel := context.WithTimeout(ctx, pageLimit)
	defer cancel()
	body, err := c.open(ctx, path, query)
	if err != nil {
		return listMetadata{}, err
	}
	defer body.Close()
	metadata, err := decodeList(json.NewDecoder(body), visit)
	if err != nil {
		return listMetadata{}, fmt.Errorf("broken list: %w", err)
	}
	return metadata, nil
}

// decodeList fails on anything short of a whole list: objects left out would read as deleted.
func decodeList(decoder *json.Decoder, visit func(json.RawMessage)) (metadata listMetadata, err error) {
	if _, err := decoder.Token(); err != nil {
		return metadata, err
	}
	hasItems := false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return metadata, err
		}
		switch key {
		case "metadata":
			err = decoder.Decode(&metadata)
		case "items":
			hasItems, err = true, decodeItems(decoder, visit)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return metadata, err
		}
	}
	if _, err = decoder.Token(); err == nil && !hasItems {
		err = errors.New("it has no items")
	}
	return metadata, err
}

func decodeItems(decoder *json.Decoder, visit func(json.RawMessage)) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		var item json.RawMessage
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		visit(item)
	}
	_, err := decoder.Token()
	return err
}

type objectMetadata struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	ResourceVersion string `json:"resourceVersion"`
}

// event is an object that was added, modified or deleted.
type event struct {
	objectMetadata
	deleted bool
	object  json.RawMessage
}

// watch hands the changes after a version to visit, for about span, and returns the version to go
// on from. A stream that breaks off is no error, since nothing before that version was lost.
func (c *client) watch(ctx context.Context, path, from string, span time.Duration, visit func(event)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, span+answerLimit)
	defer cancel()
	body, err := c.open(ctx, path, url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {from},
		"timeoutSeconds": {strconv.Itoa(max(1, int(span.Seconds())))},
	})
	if err != nil {
		return from, err
	}
	defer body.Close()
	return decodeEvents(body, from, visit)
}

func decodeEvents(body io.Reader, from string, visit func(event)) (string, error) {
	for decoder := json.NewDecoder(body); ; {
		var next struct {
			Type   string          `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if err := decoder.Decode(&next); err != nil {
			if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
				return from, fmt.Errorf("broken watch: %w", err)
			}
			return from, nil
		}
		if next.Type == "ERROR" {
			refusal := &statusError{}
			if err := json.Unmarshal(next.Object, refusal); err != nil {
				return from, fmt.Errorf("broken watch: %w", err)
			}
			return from, refusal
		}
		var object struct {
			Metadata objectMetadata `json:"metadata"`
		}
		if err := json.Unmarshal(next.Object, &object); err != nil {
			return from, fmt.Errorf("broken watch: %w", err)
		}
		if next.Type != "BOOKMARK" {
			visit(event{object.Metadata, next.Type == "DELETED", next.Object})
		}
		from = object.Metadata.ResourceVersion
	}
}
