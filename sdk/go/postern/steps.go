package postern

// How one page or step leads to the next, and how a job's steps add up.

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A response's field that says where to go on, and the request's field that takes it.
var cursors = map[protoreflect.Name]protoreflect.Name{
	"next_page_token":  "page_token",
	"resume_token":     "resume_token",
	"next":             "from",
	"verified_through": "from",
}

// advance makes request go on where response stopped. It returns false after the last.
func advance(request, response protoreflect.Message) (moved bool) {
	for field, value := range response.Range {
		if to, ok := cursors[field.Name()]; ok {
			request.Set(request.Descriptor().Fields().ByName(to), value)
			moved = true
		}
	}
	if more := response.Descriptor().Fields().ByName("more"); more != nil {
		return response.Get(more).Bool()
	}
	return moved
}

// addUp adds the counts and lists of the earlier steps to step.
func addUp(earlier, step protoreflect.Message) {
	for field, before := range earlier.Range {
		now := step.Get(field)
		switch {
		case field.IsList():
			join(before.List(), now.List(), field.Message())
			step.Set(field, before)
		case field.Message() != nil || strings.HasSuffix(string(field.Name()), "_through"):
			if !step.Has(field) {
				step.Set(field, before)
			}
		case field.Kind() == protoreflect.Int32Kind:
			step.Set(field, protoreflect.ValueOfInt32(int32(before.Int()+now.Int())))
		case field.Kind() == protoreflect.Int64Kind:
			step.Set(field, protoreflect.ValueOfInt64(before.Int()+now.Int()))
		}
	}
}

// join appends now to before. Items that have a name, as pruned tables do, come in every step and
// are added up.
func join(before, now protoreflect.List, kind protoreflect.MessageDescriptor) {
	for i := range now.Len() {
		item := now.Get(i)
		if at := namesake(before, item, kind); at >= 0 {
			addUp(before.Get(at).Message(), item.Message())
			before.Set(at, item)
		} else {
			before.Append(item)
		}
	}
}

func namesake(among protoreflect.List, item protoreflect.Value, kind protoreflect.MessageDescriptor) int {
	if kind == nil {
		return -1
	}
	name := kind.Fields().ByName("name")
	for i := 0; name != nil && i < among.Len(); i++ {
		if among.Get(i).Message().Get(name).Equal(item.Message().Get(name)) {
			return i
		}
	}
	return -1
}
