package collector_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/collector"
	"github.com/rollcall/rollcall/collector/internal/sample"
	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// pushes is a transport that keeps what it is given, each push in one piece.
type pushes []*push.Push

func (p *pushes) Push(_ context.Context, data []byte) (push.Reply, error) {
	piece, err := push.ParsePiece(data)
	if err != nil {
		return push.Reply{}, err
	}
	decoded, err := push.Decode(piece.Header, piece.Payload)
	*p = append(*p, decoded)
	return push.Reply{Base: int64(len(*p))}, err
}

func TestPackedSnapshotsAreSentAsOthersAre(t *testing.T) {
	const count = 700 // whose records, and whose keys, fill several blocks
	name := func(i int) string { return fmt.Sprint(strings.Repeat("long-", 40), i) }
	send := func(pack bool) (sent pushes) {
		inv := collector.NewInventory(collector.Options{Cluster: "c", Pack: pack, Now: func() time.Time { return sample.Now }})
		kind, sender := widgetKind("Widget"), push.NewSender(&sent)
		for i := range count {
			raw := fmt.Sprintf(`{"metadata":{"namespace":"shop","name":%q,"labels":{"db-password":"planted-%d"},
				"ownerReferences":[{"apiVersion":"example.com/v1","kind":"Gadget","name":"a"}],
				"managedFields":[{"manager":"helm","operation":"Update","time":"<-1h>"}]},"spec":{"size":1}}`, name(i), i)
			if err := inv.Put(kind, []byte(sample.Dated(raw))); err != nil {
				t.Fatal(err)
			}
		}
		for _, gone := range []int{0, count - 1} {
			snap := inv.Snapshot(sample.Now)
			if _, err := sender.Send(t.Context(), snap); err != nil || (len(snap.Objects) == 0) != pack {
				t.Fatalf("%d objects, %v", len(snap.Objects), err)
			}
			inv.Delete(kind, "shop", name(gone))
		}
		return sent
	}
	packed := send(true)
	equal(t, packed, send(false))
	whole := packed[0].Edits
	equal(t, []int{len(whole[snapshot.ObjectTable]), len(whole[snapshot.EdgeTable]), len(whole[snapshot.ChangeTable])}, []int{count, count, count})
	equal(t, packed[1].Edits[snapshot.ObjectTable], map[string][]byte{"shop/Widget.example.com/" + name(0): nil})
	equal(t, strings.Contains(fmt.Sprintf("%s", whole), "planted"), false)
}
