package perspective

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/tameez/tameez/internal/serve/api"
)

// GoogleFailure is the body of an error.
type GoogleFailure struct {
	Error struct {
		Code    int            `json:"code"`
		Message string         `json:"message"`
		Status  string         `json:"status"`
		Details []*ErrorDetail `json:"details,omitempty"`
	} `json:"error"`
}

// ErrorDetail tells a program what was wrong with its request.
type ErrorDetail struct {
	Type      string         `json:"@type"`
	ErrorType string         `json:"errorType" enum:"INVALID_REQUEST,COMMENT_EMPTY,COMMENT_TOO_LONG,NO_REQUESTED_ATTRIBUTES,LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"`
	Language  *LanguageError `json:"languageNotSupportedByAttributeError,omitempty"`
}

func (d *ErrorDetail) Error() string { return d.ErrorType }

// LanguageError says which attribute cannot be scored in which languages.
type LanguageError struct {
	RequestedLanguages []string `json:"requestedLanguages,omitempty"`
	DetectedLanguages  []string `json:"detectedLanguages,omitempty"`
	Attribute          string   `json:"attribute"`
}

// refuse takes Perspective's own message where it had one, since clients search for those.
func refuse(errorType, message string) *api.Problem {
	p := api.Invalid(message)
	p.Cause = &ErrorDetail{ErrorType: errorType}
	return p
}

func unknownAttribute(name string) *api.Problem {
	return api.Invalid(fmt.Sprintf("Unknown requested attribute: %.100s", name))
}

func (e LanguageError) problem() *api.Problem {
	languages := strings.Join(append(e.RequestedLanguages, e.DetectedLanguages...), ", ")
	p := api.Invalid(fmt.Sprintf("Attribute %.100s does not support request languages: %.100s", e.Attribute, languages))
	p.Cause = &ErrorDetail{ErrorType: "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", Language: &e}
	return p
}

var dialect = &api.Dialect{Shape: reflect.TypeFor[GoogleFailure](), Write: func(c *api.Call, p *api.Problem) {
	var f GoogleFailure
	switch p.Status {
	case http.StatusUnauthorized:
		f.Error.Status = "UNAUTHENTICATED"
	case http.StatusForbidden:
		f.Error.Status = "PERMISSION_DENIED"
	case http.StatusMethodNotAllowed, http.StatusNotFound:
		f.Error.Status = "NOT_FOUND"
	case http.StatusRequestTimeout:
		f.Error.Status = "DEADLINE_EXCEEDED"
	case http.StatusTooManyRequests, http.StatusInsufficientStorage:
		f.Error.Status = "RESOURCE_EXHAUSTED"
	case http.StatusInternalServerError:
		f.Error.Status = "INTERNAL"
	case http.StatusServiceUnavailable:
		f.Error.Status = "UNAVAILABLE"
	default:
		detail, ok := errors.AsType[*ErrorDetail](p.Cause)
		if !ok {
			detail = &ErrorDetail{ErrorType: "INVALID_REQUEST"}
		}
		detail.Type = "type.googleapis.com/google.commentanalyzer." + version + ".Error"
		c.Status, f.Error.Status, f.Error.Details = http.StatusBadRequest, "INVALID_ARGUMENT", []*ErrorDetail{detail}
	}
	f.Error.Code, f.Error.Message = c.Status, p.Message
	_ = api.Append(c, &f) // strings always encode
}}
