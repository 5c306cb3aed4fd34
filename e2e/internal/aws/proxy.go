package aws

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
)

const assumeRole = "sts:AssumeRole"

func (a *Account) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	_, operation, isDynamo := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	if !isDynamo {
		a.serveSTS(w, r, body)
		return
	}
	access, err := dynamoAccess(operation, body)
	call, fault := a.admit(r, access)
	switch {
	case err != nil:
		DynamoError(w, http.StatusBadRequest, "ValidationException", err.Error())
	case !call.Allowed:
		DynamoError(w, http.StatusBadRequest, "AccessDeniedException", fmt.Sprintf("%s may not %v", call.Principal, access))
	case fault != nil:
		fault(w, call, func(w http.ResponseWriter) { a.forward(w, r, body) })
	default:
		a.forward(w, r, body)
	}
}

// DynamoError answers as DynamoDB does when it refuses a request.
func DynamoError(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"__type": "com.amazonaws.dynamodb.v20120810#" + kind, "message": message})
}

func (a *Account) serveSTS(w http.ResponseWriter, r *http.Request, body []byte) {
	form, _ := url.ParseQuery(string(body))
	call, _ := a.admit(r, Access{Action: "sts:" + form.Get("Action"), Resource: form.Get("RoleArn")})
	assumed := session{role: roleOf(call.Resource), name: form.Get("RoleSessionName")}
	if !call.Allowed || form.Has("Policy") && json.Unmarshal([]byte(form.Get("Policy")), &assumed.policy) != nil {
		http.Error(w, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>", http.StatusForbidden)
		return
	}
	reply := httptest.NewRecorder()
	a.forward(reply, r, body)
	var issued struct {
		Key string `xml:"AssumeRoleResult>Credentials>AccessKeyId"`
	}
	if xml.Unmarshal(reply.Body.Bytes(), &issued) == nil {
		a.mu.Lock()
		a.sessions[issued.Key] = assumed
		a.mu.Unlock()
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func (a *Account) forward(w http.ResponseWriter, r *http.Request, body []byte) {
	request, _ := http.NewRequest(http.MethodPost, a.moto, bytes.NewReader(body))
	request.Header = r.Header.Clone()
	a.serial.Lock()
	response, err := http.DefaultClient.Do(request)
	a.serial.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
}

type keyed struct {
	PK, SK struct{ S string }
}

// dynamoAccess finds a request's table and leading keys, and holds a batch to DynamoDB's rules.
func dynamoAccess(operation string, body []byte) (Access, error) {
	var request struct {
		TableName                 string
		Key, Item                 *keyed
		KeyConditionExpression    string
		ExpressionAttributeValues map[string]struct{ S string }
		RequestItems              map[string]json.RawMessage
	}
	err := json.Unmarshal(body, &request)
	keys := []*keyed{request.Key, request.Item}
	if condition := strings.Fields(request.KeyConditionExpression); len(condition) >= 3 && condition[0] == "pk" {
		keys = append(keys, &keyed{PK: request.ExpressionAttributeValues[condition[2]]})
	}
	for table, batch := range request.RequestItems {
		request.TableName = table
		keys, err = batchKeys(operation, batch)
	}
	access := Access{Action: "dynamodb:" + operation, Resource: arn(tableType, request.TableName)}
	seen := map[keyed]bool{}
	for _, key := range keys {
		if key == nil {
			continue
		}
		if seen[*key] {
			err = errors.New("the batch repeats a key")
		}
		seen[*key] = true
		access.Partitions = append(access.Partitions, key.PK.S)
	}
	return access, err
}

func batchKeys(operation string, batch json.RawMessage) (keys []*keyed, err error) {
	limit := 25
	if operation == "BatchGetItem" {
		var gets struct{ Keys []*keyed }
		err = json.Unmarshal(batch, &gets)
		keys, limit = gets.Keys, 100
	} else {
		var writes []struct{ PutRequest, DeleteRequest struct{ Key, Item *keyed } }
		err = json.Unmarshal(batch, &writes)
		for _, write := range writes {
			keys = append(keys, write.PutRequest.Item)
			if write.DeleteRequest.Key != nil {
				keys[len(keys)-1] = write.DeleteRequest.Key
			}
		}
	}
	if len(keys) == 0 || len(keys) > limit {
		err = fmt.Errorf("a %s takes 1 to %d items, not %d", operation, limit, len(keys))
	}
	return keys, err
}
