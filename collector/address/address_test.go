package address

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func spell(addresses []Address) (spelled []string) {
	for _, a := range addresses {
		spelled = append(spelled, a.Name+"."+a.Namespace+":"+a.Port+map[bool]string{true: "!"}[a.Certain])
	}
	return spelled
}

func TestFind(t *testing.T) {
	var cases []struct {
		Name, Value string
		Finds       []string
	}
	data, err := os.ReadFile("testdata/values.yaml")
	if err != nil || yaml.UnmarshalStrict(data, &cases) != nil {
		t.Fatal(err, "or the cases are not valid")
	}
	for _, c := range cases {
		if got := spell(Find(c.Name, c.Value)); !slices.Equal(got, c.Finds) {
			t.Errorf("%s: got %q, want %q", c.Name, got, c.Finds)
		}
	}
}

func TestAFlagNamesTheArgumentAfterIt(t *testing.T) {
	got := spell(InArguments([]string{"serve", "--password", "open.sesame.svc", "--upstream", "cart", "cart2", "--db=db.data:5432", "--token=a.b.svc"}))
	if want := []string{"cart.:", "db.data:5432"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueIsReadUpToItsLimits(t *testing.T) {
	var many strings.Builder
	for i := range MaxPerValue + 1 {
		fmt.Fprintf(&many, "s%d:80,", i)
	}
	if got := len(Find("PEERS", many.String())); got != MaxPerValue {
		t.Errorf("found %d", got)
	}
	padding := strings.Repeat("\n", MaxValueBytes-len("cart:80"))
	if len(Find("FILE", padding+"cart:80")) != 1 || len(Find("FILE", padding+"\n\n\n\n\n\n\ncart:80")) != 0 {
		t.Error("the limit on a value is not where it is said to be")
	}
}

func TestWhichNamesACorefileDiverts(t *testing.T) {
	const usual = ".:53 {\n kubernetes cluster.local {\n  pods insecure\n }\n%s\n forward . /etc/resolv.conf\n}\n"
	for corefile, diverted := range map[string]bool{
		fmt.Sprintf(usual, ""): false,
		fmt.Sprintf(usual, "# template ANY ANY cart.shop.svc.cluster.local"):                    false,
		fmt.Sprintf(usual, "rewrite name cart.example.com cart.shop.svc.cluster.local"):         false,
		fmt.Sprintf(usual, "template ANY ANY art.shop.svc.cluster.local {\n rcode NXDOMAIN\n}"): false,
		fmt.Sprintf(usual, "") + "corp.example:53 {\n forward . 10.0.0.2\n}\n":                  false,
		fmt.Sprintf(usual, "template ANY ANY svc.cluster.local {\n rcode NXDOMAIN\n}"):          true,
		fmt.Sprintf(usual, "hosts {\n 10.0.0.9 cart.shop.svc.cluster.local\n fallthrough\n}"):   true,
		fmt.Sprintf(usual, "") + "shop.svc.cluster.local.:53 {\n forward . 10.0.0.2\n}\n":       true,
		".:53 {\n forward . /etc/resolv.conf\n}\n":                                              true,
	} {
		if ParseCorefile(corefile).Diverts("cart", "shop") != diverted {
			t.Errorf("want %t of\n%s", diverted, corefile)
		}
	}
}
