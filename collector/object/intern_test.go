package object

import (
	"fmt"
	"testing"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

func TestOnlyEqualTemplatesAreShared(t *testing.T) {
	d := NewDecoder(nil)
	pod := func(name, image string) *Pod {
		t.Helper()
		decoded, err := d.Decode(snapshot.BarePod, new(Pod), fmt.Appendf(nil,
			`{"metadata":{"name":%q,"labels":{"app":"web"}},"spec":{"containers":[{"name":"app","image":%q}]}}`, name, image))
		if err != nil {
			t.Fatal(err)
		}
		return decoded.(*Pod)
	}
	first, twin, newer := pod("a", "web:1"), pod("b", "web:1"), pod("c", "web:2")
	if first.Template != twin.Template {
		t.Error("two pods of one template each hold a copy")
	}
	if old, current := first.Template.Containers[0].Image, newer.Template.Containers[0].Image; old != "web:1" || current != "web:2" {
		t.Errorf("the images are %s and %s", old, current)
	}
}

func TestLabelsSurviveAFullTable(t *testing.T) {
	var s interner
	for i := range 3 * internSlots {
		if got := s.shareLabels(map[string]string{"app": fmt.Sprint(i)}); got["app"] != fmt.Sprint(i) {
			t.Fatalf("label %d came back as %v", i, got)
		}
	}
}
