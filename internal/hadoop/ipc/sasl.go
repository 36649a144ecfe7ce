package ipc

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virga/virga/internal/hadoop/pb"
)

// The states of an RpcSaslProto.
const success, negotiate, initiate = 0, 1, 2

// authenticate proves that this side has a token, and checks that the server has it too.
func (c *Conn) authenticate(token *Token) error {
	offer, err := c.exchange(pb.Int(2, negotiate))
	if err != nil {
		return err
	}
	ways := offer.All(4)
	i := slices.IndexFunc(ways, func(way pb.Message) bool { return way.Text(1) == "TOKEN" && way.Text(2) == "DIGEST-MD5" })
	if i < 0 {
		return fmt.Errorf("it demands another kind of authentication than DIGEST-MD5 with a token, %w", ErrUnsupported)
	}
	way, encode := ways[i], base64.StdEncoding.EncodeToString
	d := digest{user: encode(token.Identifier), password: encode(token.Password), uri: way.Text(3) + "/" + way.Text(4), ownNonce: rand.Text()}
	response, proof, err := d.answer(way.Text(5))
	if err != nil {
		return err
	}
	chosen := pb.Sub(4, pb.Bytes(1, way.Sub(1)), pb.Bytes(2, way.Sub(2)), pb.Bytes(3, way.Sub(3)), pb.Bytes(4, way.Sub(4)))
	verdict, err := c.exchange(pb.Of(pb.Int(2, initiate), pb.Text(3, response), chosen))
	if err == nil && (verdict.Int(2) != success || subtle.ConstantTimeCompare(verdict.Sub(3), []byte(proof)) != 1) {
		return errors.New("it has not proved that it knows the token")
	}
	return err
}

func (c *Conn) exchange(message pb.Message) (pb.Message, error) {
	if err := c.send(saslID, message); err != nil {
		return nil, err
	}
	return c.receive()
}

// digest is the client's side of DIGEST-MD5, as RFC 2831 has it.
type digest struct{ user, password, uri, ownNonce string }

var directive = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`)

// answer returns the response to a challenge, and what a server that knows the password says to that.
func (d digest) answer(challenge string) (response, proof string, _ error) {
	asked := map[string]string{"qop": "auth"}
	for _, match := range directive.FindAllStringSubmatch(challenge, -1) {
		asked[match[1]] = match[2] + match[3]
	}
	if !slices.Contains(strings.Split(strings.ReplaceAll(asked["qop"], " ", ""), ","), "auth") {
		return "", "", fmt.Errorf("its hadoop.rpc.protection demands integrity or privacy, %w", ErrUnsupported)
	}
	hash := func(parts ...string) []byte {
		sum := md5.Sum([]byte(strings.Join(parts, ":")))
		return sum[:]
	}
	hex := func(parts ...string) string { return fmt.Sprintf("%x", hash(parts...)) }
	const count = "00000001"
	realm, nonce := asked["realm"], asked["nonce"]
	sign := func(method string) string {
		return hex(hex(string(hash(d.user, realm, d.password)), nonce, d.ownNonce), nonce, count, d.ownNonce, "auth", hex(method, d.uri))
	}
	return fmt.Sprintf(`charset=utf-8,username="%s",realm="%s",nonce="%s",nc=%s,cnonce="%s",digest-uri="%s",response=%s,qop=auth`,
		d.user, realm, nonce, count, d.ownNonce, d.uri, sign("AUTHENTICATE")), "rspauth=" + sign(""), nil
}
