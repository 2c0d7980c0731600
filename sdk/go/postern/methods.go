package postern

// The three shapes of call, which the generated methods are made of.

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"
)

// A Listing fetches each page of a list when iteration gets there. An error ends the iteration.
type Listing[Page, Item any] struct {
	pages iter.Seq2[Page, error]
	items func(Page) []Item
}

// All yields every item.
func (l Listing[Page, Item]) All() iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for page, err := range l.pages {
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			for _, item := range l.items(page) {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// Pages yields the responses themselves, some of which have other fields beside their items.
func (l Listing[Page, Item]) Pages() iter.Seq2[Page, error] { return l.pages }

func unary[Response proto.Message](ctx context.Context, c *Client, path string, request proto.Message) (Response, error) {
	var none Response
	body, err := proto.Marshal(request)
	if err != nil {
		return none, err
	}
	if body, err = c.send(ctx, path, body); err != nil {
		return none, err
	}
	response := none.ProtoReflect().New().Interface().(Response)
	if err := proto.Unmarshal(body, response); err != nil {
		return none, err
	}
	return response, nil
}

// job runs every step, and returns their total.
func job[Response proto.Message](ctx context.Context, c *Client, path string, request proto.Message) (Response, error) {
	var total Response
	for step, err := range steps[Response](ctx, c, path, request) {
		if err != nil {
			return step, err
		}
		addUp(total.ProtoReflect(), step.ProtoReflect())
		total = step
	}
	return total, nil
}

func list[Page proto.Message, Item any](ctx context.Context, c *Client, path string, request proto.Message, items func(Page) []Item) Listing[Page, Item] {
	return Listing[Page, Item]{steps[Page](ctx, c, path, request), items}
}

func steps[Response proto.Message](ctx context.Context, c *Client, path string, first proto.Message) iter.Seq2[Response, error] {
	return func(yield func(Response, error) bool) {
		// The caller's request is left alone, and may be nil.
		request := first.ProtoReflect().New()
		proto.Merge(request.Interface(), first)
		for more := true; more; {
			response, err := unary[Response](ctx, c, path, request.Interface())
			more = err == nil && advance(request, response.ProtoReflect())
			if !yield(response, err) {
				return
			}
		}
	}
}
