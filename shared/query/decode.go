package query

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Decode reads the arguments of the query tool.
func Decode(raw json.RawMessage) (Request, error) {
	arguments, err := Arguments(raw, "from", "where", "filter", "search", "aggregate", "select", "expand",
		"order_by", "limit", "cursor", "remember", "at")
	if err != nil {
		return Request{}, err
	}
	var r Request
	var remember string
	err = ReadTexts(arguments, map[string]*string{"from": &r.From, "search": &r.Search, "cursor": &r.Cursor, "remember": &remember, "at": &r.At})
	if err != nil {
		return r, err
	}
	r.Remember = strings.EqualFold(remember, "true")
	if r.From == "" {
		return r, Errorf(InvalidQuery, "from", `a query names its root, as in {"from":"resource"}; describe_schema lists the roots`)
	}
	if len(strings.Fields(r.Search)) > MaxSearchWords {
		return r, Errorf(LimitExceeded, "search", "search takes at most %d words", MaxSearchWords)
	}
	for _, name := range []string{"where", "filter", "aggregate", "select", "expand", "order_by", "limit"} {
		if value := argument(arguments[name]); value != nil {
			if err := r.read(name, value); err != nil {
				return r, err
			}
		}
	}
	return r, r.Where.withinLimits()
}

func (r *Request) read(name string, value argument) (err error) {
	switch name {
	case "where", "filter":
		var where Where
		where, err = decodeWhere(value, 0)
		r.Where = r.Where.And(where)
	case "aggregate":
		r.Aggregate, err = decodeAggregate(value)
	case "select":
		r.Select, err = value.names(name, MaxFields)
	case "expand":
		r.Expand, err = value.names(name, MaxFields)
	case "order_by":
		r.OrderBy, err = decodeOrder(value)
	case "limit":
		r.Limit, err = decodeLimit(value)
	}
	return err
}

func decodeLimit(value argument) (int, error) {
	text, _ := value.text("limit")
	limit, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case err != nil || limit < 0 || limit != math.Trunc(limit):
		return 0, Errorf(InvalidValue, "limit", "limit is a whole number from 1 to %d", MaxLimit)
	case limit > MaxLimit:
		return 0, Errorf(LimitExceeded, "limit", "limit is at most %d; next_cursor gives the rows after that", MaxLimit)
	}
	return int(limit), nil
}

func decodeAggregate(value argument) (*Aggregate, error) {
	const shape = `aggregate is an object such as {"op":"count","group_by":["cluster"]}`
	aggregate := &Aggregate{}
	var op string
	if value.isObject() {
		arguments, err := Arguments(json.RawMessage(value), "op", "field", "group_by")
		if err != nil {
			return nil, err
		}
		if err := ReadTexts(arguments, map[string]*string{"op": &op, "field": &aggregate.Field}); err != nil {
			return nil, err
		}
		if aggregate.GroupBy, err = argument(arguments["group_by"]).names("group_by", MaxGroupBy); err != nil {
			return nil, err
		}
		if op == "" && aggregate.Field == "" && len(aggregate.GroupBy) == 0 {
			return nil, nil
		}
	} else if op, _ = value.text("aggregate"); op == "" {
		return nil, Errorf(InvalidQuery, "aggregate", shape)
	}
	if op == "" && aggregate.Field == "" {
		op = string(Count)
	}
	aggregate.Op = Fold(strings.ToLower(op))
	if !slices.Contains(Folds, aggregate.Op) {
		return nil, Errorf(InvalidOperator, "aggregate", "op is one of %s; %s", Join(Folds), shape).Suggesting(Nearest(op, Folds)).Lacking("aggregate", op)
	}
	if aggregate.Op != Count && aggregate.Field == "" {
		return nil, Errorf(InvalidQuery, "aggregate", "%s needs a field", aggregate.Op)
	}
	return aggregate, nil
}

func decodeOrder(value argument) ([]Order, error) {
	keys, err := value.names("order_by", MaxOrderBy)
	if slices.ContainsFunc(value.items(), argument.isObject) {
		return nil, Errorf(InvalidQuery, "order_by", `order_by is a string such as "restart_count desc, name"`)
	}
	if err != nil {
		return nil, err
	}
	return ParseOrder(keys...)
}

// ParseOrder reads sort keys such as "name", "restart_count desc" and "-restart_count".
func ParseOrder(keys ...string) ([]Order, error) {
	var orders []Order
	for _, key := range keys {
		field, direction, _ := strings.Cut(strings.Join(strings.Fields(key), " "), " ")
		field, descending := strings.CutPrefix(field, "-")
		switch strings.ToLower(direction) {
		case "", "asc", "ascending":
		case "desc", "descending":
			descending = true
		default:
			return nil, Errorf(InvalidQuery, "order_by", "%s is not a sort key: write a facet, then asc or desc", Quote(key))
		}
		orders = append(orders, Order{Field: field, Descending: descending})
	}
	return orders, nil
}

// DecodeDescribe reads the one argument of describe_schema, which may be absent.
func DecodeDescribe(raw json.RawMessage) (root string, err error) {
	err = decodeTexts(raw, map[string]*string{"root": &root})
	return root, err
}

// DecodeFetch reads the arguments of the fetch tool.
func DecodeFetch(raw json.RawMessage) (f Fetch, err error) {
	err = decodeTexts(raw, map[string]*string{
		"root": &f.Root, "id": &f.ID, "detail": &f.Detail, "cursor": &f.Cursor,
		"cluster": &f.Cluster, "namespace": &f.Namespace, "environment": &f.Environment, "at": &f.At,
	})
	return f, err
}

// DecodeMark reads the arguments of the mark tool.
func DecodeMark(raw json.RawMessage) (m Mark, err error) {
	err = decodeTexts(raw, map[string]*string{
		"name": &m.Name, "root": &m.Root, "id": &m.ID, "cluster": &m.Cluster, "namespace": &m.Namespace, "environment": &m.Environment,
	})
	return m, err
}

func decodeTexts(raw json.RawMessage, targets map[string]*string) error {
	arguments, err := Arguments(raw, slices.Sorted(maps.Keys(targets))...)
	if err != nil {
		return err
	}
	return ReadTexts(arguments, targets)
}
