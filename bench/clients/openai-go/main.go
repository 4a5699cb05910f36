// This command checks a server with OpenAI's SDK for Go. It takes the server's URL and a key.
// It is a module of its own, so that tameez does not depend on the SDK.
package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const abuse, kind, bengali = "what a fucking idiot", "बहुत अच्छा गाना है", "আমি ভাল আছি"

type input = openai.ModerationNewParamsInputUnion

func main() {
	client := openai.NewClient(option.WithBaseURL(os.Args[1]+"/v1"), option.WithAPIKey(os.Args[2]))
	parts := []openai.ModerationMultiModalInputUnionParam{openai.ModerationMultiModalInputParamOfText(kind), openai.ModerationMultiModalInputParamOfText(abuse)}
	for _, c := range []struct {
		input input
		want  []bool
	}{
		{input{OfString: openai.String(abuse)}, []bool{true}},
		{input{OfStringArray: []string{kind, abuse, bengali}}, []bool{false, true, true}},
		{input{OfModerationMultiModalArray: parts}, []bool{true}},
	} {
		answer, err := client.Moderations.New(context.Background(), openai.ModerationNewParams{Input: c.input, Model: openai.ModerationModelOmniModerationLatest})
		if err != nil {
			log.Fatal(err)
		}
		if !slices.EqualFunc(answer.Results, c.want, func(r openai.Moderation, flagged bool) bool {
			return r.Flagged == flagged && r.Categories.Harassment == flagged && r.CategoryScores.Harassment >= 0.5 == flagged &&
				r.CategoryScores.JSON.SelfHarmIntent.Valid() && len(r.CategoryScores.JSON.ExtraFields) == 0
		}) {
			log.Fatalf("want the flags %v, got %s", c.want, answer.RawJSON())
		}
	}
	_, err := client.Moderations.New(context.Background(), openai.ModerationNewParams{Input: input{OfString: openai.String(kind)}}, option.WithAPIKey("a-wrong-key"))
	if refusal, ok := errors.AsType[*openai.Error](err); !ok || refusal.StatusCode != http.StatusUnauthorized || refusal.Code != "invalid_api_key" {
		log.Fatalf("a wrong key gave %v", err)
	}
}
