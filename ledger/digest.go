package ledger

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// Digest is a SHA-256 in hexadecimal.
type Digest string

// DigestOf hashes fields under a tag that says what they are.
func DigestOf(tag string, fields ...string) Digest {
	sum := hash(tag, fields)
	var text [2 * sha256.Size]byte
	return Digest(hex.AppendEncode(text[:0], sum[:]))
}

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// DeriveID returns length characters, of five bits each, that follow from a record's unique fields.
// With ids made so, the primary key alone keeps records unique, on any number of shards.
func DeriveID(length int, tag string, fields ...string) string {
	sum := hash(tag, fields)
	var text [2 * sha256.Size]byte
	return string(idEncoding.AppendEncode(text[:0], sum[:])[:length])
}

// hash puts its length before each field, so that no two lists read the same.
func hash(tag string, fields []string) [sha256.Size]byte {
	prefixed := func(to []byte, field string) []byte {
		return append(binary.BigEndian.AppendUint32(to, uint32(len(field))), field...)
	}
	message := prefixed(make([]byte, 0, 512), tag)
	for _, field := range fields {
		message = prefixed(message, field)
	}
	return sha256.Sum256(message)
}

func number[N ~int | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func optionalNumber[N ~int | ~int64](n *N) string {
	if n == nil {
		return ""
	}
	return number(*n)
}
