package api

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	deepest = 32
	// A list or an object may have this many members, or as many as a batch.
	widest = 1000
)

// Lenient takes text that was cut in the middle of a character, as clients that shorten comments send it.
var Lenient = jsontext.AllowInvalidUTF8(true)

// ErrSyntax is the cause of the problem with a body that is not JSON.
var ErrSyntax = errors.New("not JSON")

// Decode reads Body into a request. Its errors quote no value.
func Decode[T any](c *Call, into *T, options json.Options) error {
	if err := checkShape(c.Body, max(c.Limits.Batch, widest)); err != nil {
		return err
	}
	return explainJSON(json.Unmarshal(c.Body, into, options))
}

// checkShape refuses JSON that would take far more memory decoded than it does as text.
func checkShape(body []byte, members int) error {
	if bytes.Count(body, []byte{'{'})+bytes.Count(body, []byte{'['}) <= deepest && bytes.Count(body, []byte{','}) < members {
		return nil
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(body), Lenient, jsontext.AllowDuplicateNames(true)); ; {
		if _, err := d.ReadToken(); err != nil || d.StackDepth() == 0 {
			return explainJSON(err)
		}
		kind, tokens := d.StackIndex(d.StackDepth())
		if kind == '{' {
			tokens /= 2
		}
		if d.StackDepth() > deepest {
			return Invalid(fmt.Sprintf("the JSON is nested deeper than the limit of %d", deepest))
		} else if tokens > int64(members) {
			return TooLarge("a list or an object", members, "members")
		}
	}
}

func explainJSON(err error) error {
	if err == nil {
		return nil
	}
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return Invalid(place(bad.JSONPointer) + " is given twice")
	} else if ok {
		p := Invalid(fmt.Sprintf("the body is not valid JSON, at byte %d", bad.ByteOffset))
		p.Cause = ErrSyntax
		return p
	}
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || bad.GoType == nil:
		return Invalid("the body is not the JSON that this path takes")
	case errors.Is(err, json.ErrUnknownName):
		return Invalid(place(bad.JSONPointer) + " is not a known field")
	}
	return Invalid(place(bad.JSONPointer) + " must be " + describe(bad.GoType))
}

func place(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "the body"
	}
	return fmt.Sprintf("%.100q", strings.ReplaceAll(string(pointer[1:]), "/", "."))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a number"
}

var encoding = json.JoinOptions(Lenient, json.Deterministic(true))

// Append adds a value to the answer, as JSON.
func Append[T any](c *Call, value *T) error {
	out := bytes.NewBuffer(c.Out)
	err := json.MarshalWrite(out, value, encoding)
	c.Out = out.Bytes()
	return err
}
