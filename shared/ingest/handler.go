package ingest

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"

	"github.com/rollcall/rollcall/shared/access/auth"
	"github.com/rollcall/rollcall/shared/model/push"
)

// Handler serves POST on push.Path. It takes the caller from the request's context, and from nowhere else.
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+push.Path, func(w http.ResponseWriter, r *http.Request) {
		caller, _ := auth.FromContext(r.Context())
		reply, err := s.serve(r, caller)
		if err == nil {
			respond(w, http.StatusOK, reply)
			return
		}
		refusal, ok := errors.AsType[*push.Error](err)
		if ok {
			s.logger.InfoContext(r.Context(), "push refused", "tenant", caller.Tenant, "source", caller.Source, "code", refusal.Code)
		} else {
			s.logger.ErrorContext(r.Context(), "push failed", "tenant", caller.Tenant, "source", caller.Source, "error", err)
			refusal = push.Refuse(push.Unavailable, "the push could not be stored: try again")
		}
		respond(w, refusal.Status, push.ErrorReply{Error: refusal})
	})
	return mux
}

func (s *Service) serve(r *http.Request, caller auth.Caller) (push.Reply, error) {
	if caller.Tenant == "" {
		return push.Reply{}, push.Refuse(push.Unauthorized, "a push needs a token")
	}
	if !caller.Has(auth.IngestWrite) || caller.Source == "" {
		return push.Reply{}, push.Refuse(push.Forbidden, "a push needs a token with %s for its cluster or repository", auth.IngestWrite)
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != push.ContentType || r.Header.Get("Content-Encoding") != "" {
		return push.Reply{}, push.Refuse(push.MediaType, "a push is %s, with no Content-Encoding", push.ContentType)
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, push.MaxPieceBytes+1))
	if err != nil {
		return push.Reply{}, push.Refuse(push.Truncated, "the request ended after %d bytes", len(data))
	}
	piece, err := push.ParsePiece(data)
	if err != nil {
		return push.Reply{}, err
	}
	if piece.Source.String() != caller.Source {
		return push.Reply{}, push.Refuse(push.WrongSource, "the token is for %s, and the push is of %s", caller.Source, piece.Source)
	}
	return s.receive(r.Context(), caller.Tenant, piece)
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A sender that has gone will push again.
}
