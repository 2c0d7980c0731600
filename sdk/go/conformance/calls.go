package main

import (
	"context"
	"encoding/json"
	"reflect"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"postern.example/sdk/postern"
)

type oneCall struct {
	Method  string
	Request json.RawMessage
	Event   event
	Events  []event
	Tenants []any
	Pages   bool
	Take    int
}

func call() (outcomes []outcome) {
	given := input[struct {
		Attempts  int
		TimeoutMS time.Duration `json:"timeout_ms"`
		Calls     []oneCall
	}]()
	client := must(postern.NewClient(postern.Config{Attempts: given.Attempts, Timeout: given.TimeoutMS * time.Millisecond}))
	for _, one := range given.Calls {
		outcomes = append(outcomes, outcomeOf(one.run(context.Background(), client)))
	}
	return outcomes
}

func (c oneCall) run(ctx context.Context, client *postern.Client) (any, error) {
	for _, tenant := range c.Tenants {
		client = client.Tenant(tenantOf(tenant))
	}
	switch c.Method {
	case "Emit":
		return client.Emit(ctx, c.Event.native())
	case "EmitBatch":
		var events []postern.Event
		for _, given := range c.Events {
			events = append(events, given.native())
		}
		return printable(client.EmitBatch(ctx, events))
	}

	method := reflect.ValueOf(client).MethodByName(c.Method)
	request := reflect.Zero(method.Type().In(1))
	if string(c.Request) != "{}" {
		request = reflect.New(request.Type().Elem())
		if err := protojson.Unmarshal(c.Request, request.Interface().(proto.Message)); err != nil {
			return nil, err
		}
	}
	returned := method.Call([]reflect.Value{reflect.ValueOf(ctx), request})
	if len(returned) == 2 {
		return printable(returned[0].Interface(), returned[1].Interface())
	}
	return c.collect(returned[0])
}

func (c oneCall) collect(listing reflect.Value) (any, error) {
	iterate := listing.MethodByName("All")
	if c.Pages {
		iterate = listing.MethodByName("Pages")
	}
	var items []any
	for value, failure := range iterate.Call(nil)[0].Seq2() {
		item, err := printable(value.Interface(), failure.Interface())
		if err != nil {
			return nil, err
		}
		if items = append(items, item); len(items) == c.Take {
			break
		}
	}
	return items, nil
}

func printable(message, failure any) (json.RawMessage, error) {
	if failure != nil {
		return nil, failure.(error)
	}
	return protojson.Marshal(message.(proto.Message))
}
