package object

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Validity is all that is kept of a certificate. It is zero where there is none.
type Validity struct{ NotBefore, NotAfter time.Time }

// validities reads the certificates of a PEM text, in their order.
func validities(text []byte) []Validity {
	var found []Validity
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			found = append(found, Validity{certificate.NotBefore.UTC(), certificate.NotAfter.UTC()})
		}
	}
	return found
}

// CABundle is the validity of the authority that lasts longest. A bundle keeps the old ones during a rotation.
type CABundle Validity

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (b *CABundle) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := scalar(dec)
	decoded, _ := base64.StdEncoding.DecodeString(text) // a placeholder has no validity
	for _, validity := range validities(decoded) {
		if validity.NotAfter.After(b.NotAfter) {
			*b = CABundle(validity)
		}
	}
	return err
}
