package synthetic

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/rollcall/rollcall/shared/model/snapshot"
)

// Checkout is a Deployment that runs in every cluster, installed by Helm under Argo CD.
const Checkout = "checkout"

var (
	domains = strings.Fields(`account ads auth billing booking campaign cart catalog chat compliance content coupon crm
		delivery device email feed fraud geo identity inventory invoice ledger listing loyalty media notify order partner
		payment pricing profile rating refund report risk routing search session shipping support tax trip video wallet`)
	subjects = strings.Fields(`address alert archive asset audit batch cache config event export graph history image import
		index insight label limit log metric model offer policy quota rule schedule score status stream summary token upload`)
	roles    = strings.Fields("api worker gateway consumer sync web indexer proxy store service")
	settings = strings.Fields("URL HOST QUEUE TOPIC BUCKET REGION ENDPOINT MODE")
)

// dice is a seeded source of the names, hashes and choices that keep a fleet from compressing too well.
type dice struct{ *rand.Rand }

func newDice(stream, number int) dice {
	return dice{rand.New(rand.NewPCG(uint64(stream), uint64(number)))}
}

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

func (d dice) pick(words []string) string { return words[d.IntN(len(words))] }

func (d dice) text(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[d.IntN(len(alphabet))]
	}
	return string(text)
}

func (d dice) hex(digits int) string { return d.text("0123456789abcdef", digits) }

// suffix is what a controller appends to a name.
func (d dice) suffix(length int) string { return d.text("bcdfghjklmnpqrstvwxz2456789", length) }

// build is one version of a service.
type build struct{ tag, digest, commit string }

func (d dice) build() build {
	b := build{digest: "sha256:" + d.hex(64), commit: d.hex(40)}
	if b.tag = b.commit[:7]; d.percent(50) {
		b.tag = fmt.Sprintf("v%d.%d.%d", 1+d.IntN(5), d.IntN(60), d.IntN(20))
	}
	return b
}

// service is what a workload has in common with its instances in other clusters.
type service struct {
	number                      int
	name, kind, namespace, team string
	current                     build
	container                   snapshot.Container
	meshed, isolated, helm      bool
	tool                        string
	connected                   []string
}

// newService gives the same service for the same number, and a different name for each of the first 14,400.
func newService(number int) service {
	d := newDice(1, number)
	domain := domains[number%len(domains)]
	subject, role := subjects[number/len(domains)%len(subjects)], number/len(domains)/len(subjects)
	s := service{
		number:    number,
		name:      fmt.Sprintf("%s-%s-%s", domain, subject, roles[(number+role)%len(roles)]),
		namespace: domain + d.pick([]string{"", "", "-jobs"}), team: domain + "-team", current: d.build(),
		kind:   d.pick(strings.Fields(strings.Repeat("Deployment ", 15) + "StatefulSet StatefulSet CronJob CronJob CronJob")),
		meshed: d.percent(30), isolated: d.percent(70), helm: d.percent(35),
		tool: d.pick([]string{snapshot.ArgoCD, snapshot.ArgoCD, snapshot.ArgoCD, snapshot.Flux, "", ""}),
	}
	if number == 0 {
		s.name, s.kind, s.helm, s.tool = Checkout, "Deployment", true, snapshot.ArgoCD
	}
	for _, kind := range []struct {
		name   string
		chance int
	}{{"Service", 80}, {"ConfigMap", 70}, {"Secret", 60}, {"HorizontalPodAutoscaler", 30}, {"PodDisruptionBudget", 30}, {"Ingress", 15}} {
		if d.percent(kind.chance) {
			s.connected = append(s.connected, kind.name)
		}
	}
	if s.kind == "StatefulSet" {
		s.connected = append(s.connected, "PersistentVolumeClaim")
	}
	memory := int64(32+32*d.IntN(64)) << 20
	s.container = snapshot.Container{
		Name: "app", Ports: []int{8000 + d.IntN(100)}, NonRoot: d.percent(70),
		Resources: snapshot.Resources{CPURequest: int64(25 + 25*d.IntN(40)), MemoryRequest: memory, MemoryLimit: memory * int64(1+d.IntN(2))},
		Readiness: fmt.Sprintf("httpGet /%s:http every %ds", d.pick([]string{"readyz", "health", "status"}), 5+5*d.IntN(3)),
		Env:       []snapshot.Setting{{Name: "LOG_LEVEL", Value: "info"}, {Name: "API_KEY", Secret: true}},
	}
	for range 2 + d.IntN(9) {
		s.container.Env = append(s.container.Env, snapshot.Setting{Name: strings.ToUpper(d.pick(domains) + "_" + d.pick(subjects) + "_" + d.pick(settings)), Digest: d.hex(16)})
	}
	return s
}
