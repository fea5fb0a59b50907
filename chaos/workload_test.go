//go:build linux

package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
)

const (
	circleClients = 4
	circleTurns   = 300
	maxAmount     = 100
	windfall      = 1_000_000
)

type asset struct {
	code      string
	overdraft int64
}

// The first is built in, so its first use is a race too.
var assets = []asset{{"JPY", 0}, {"CREDIT", 50}}

// circle is a few new wallets and the clients that fight over them.
// No money passes between circles, so each has a history that can be checked alone.
type circle struct {
	number int
	asset  asset

	turns atomic.Int64
	// Any client may draw on the latest hold and the latest payment.
	hold, payment atomic.Pointer[posting]

	mu      sync.Mutex
	history []porcupine.Operation
	runs    []posting // of its schedule
}

func (c *circle) owner(wallet int) string { return fmt.Sprintf("circle-%d-%d", c.number, wallet) }

// client makes one request at a time, chosen by the seed and by the answers so far.
type client struct {
	*circle
	line
	seat int
	dice *rand.Rand
	twin line // for the second copy of a request
	keys int

	own      *posting // its hold, until it knows that the hold has ended
	ownSince int64
}

// play runs a circle from the opening of its wallets to a last reading of each.
func (r *run) play(c *circle) {
	var clients sync.WaitGroup
	for seat := range r.clients {
		clients.Go(func() {
			name := fmt.Sprint("client-", seat)
			dice := rand.New(rand.NewPCG(*seed, uint64(c.number*circleClients+seat)))
			cl := client{circle: c, line: r.dial(name), twin: r.dial(name), seat: seat, dice: dice}
			defer cl.close()
			defer cl.twin.close()
			cl.play()
		})
	}
	clients.Wait()
}

func (c *client) play() {
	var opening []leg
	for wallet := range circleWallets {
		opening = append(opening, leg{kind: deposit, from: outside, to: wallet, amount: c.amount()})
	}
	c.ask(c.anyGateway(), "post", opening)
	var schedule string
	if c.seat == 0 {
		schedule = c.schedule()
	}
	for c.turns.Add(1) <= circleTurns && !c.ending.Load() {
		c.mix[c.dice.IntN(len(c.mix))](c)
	}
	if c.own != nil {
		c.endHold(c.own, releaseHold)
	}
	for wallet := range circleWallets {
		c.read(wallet)
	}
	if schedule != "" {
		c.awaitRuns(schedule)
	}
}

// everything is the usual mix of turns.
var everything = []func(*client){
	(*client).move, (*client).move, (*client).postLegs, (*client).postMany, (*client).refund,
	(*client).useHold, (*client).useHold, (*client).relay, (*client).readAny, (*client).readAny,
}

func (c *client) anyGateway() int {
	if c.sticky && c.dice.IntN(20) > 0 {
		return c.number
	}
	return c.dice.IntN(len(c.gateways))
}

func (c *client) amount() int64 { return 1 + c.dice.Int64N(maxAmount) }

// anyLeg takes out a little more than it puts in, so that wallets stay near their floor.
func (c *client) anyLeg() leg {
	from := c.dice.IntN(circleWallets)
	to := (from + 1 + c.dice.IntN(circleWallets-1)) % circleWallets
	switch roll := c.dice.IntN(10); {
	case roll < 3:
		return leg{kind: deposit, from: outside, to: to, amount: c.amount()}
	case roll < 7:
		return leg{kind: withdraw, from: from, to: outside, amount: c.amount()}
	}
	return leg{kind: transfer, from: from, to: to, amount: c.amount()}
}

func (c *client) move() {
	l := c.anyLeg()
	if p := c.ask(c.anyGateway(), l.kind, []leg{l}); l.kind == transfer && p.id != "" {
		c.payment.Store(p)
	}
}

func (c *client) postLegs() { c.ask(c.anyGateway(), "post", []leg{c.anyLeg(), c.anyLeg(), c.anyLeg()}) }

func (c *client) postMany() {
	// Half are so short that a wallet is often read for a refusal, and not written.
	postings := make([][]leg, []int{2, c.batch}[c.dice.IntN(2)])
	for i := range postings {
		postings[i] = []leg{c.anyLeg()}
	}
	c.ask(c.anyGateway(), "postMany", postings...)
}

func (c *client) refund() {
	if p := c.payment.Load(); p != nil {
		paid := p.legs[0]
		c.ask(c.anyGateway(), refund, []leg{{kind: refund, of: p.id, from: paid.to, to: paid.from, amount: 1 + c.dice.Int64N(paid.amount)}})
	}
}

// relay spends through one gateway what another has only just acknowledged.
func (c *client) relay() {
	via, wallet := c.anyGateway(), c.dice.IntN(circleWallets)
	c.ask(via, deposit, []leg{{kind: deposit, from: outside, to: wallet, amount: windfall}})
	c.ask(via+1, withdraw, []leg{{kind: withdraw, from: wallet, to: outside, amount: windfall}})
}

func (c *client) useHold() {
	ending := []string{captureHold, releaseHold}[c.dice.IntN(2)]
	switch latest := c.hold.Load(); {
	case latest != nil && c.dice.IntN(3) == 0:
		c.endHold(latest, ending)
	case c.own == nil:
		c.placeHold()
	case !c.own.legs[0].lapses || time.Duration(c.now()-c.ownSince) > time.Second: // then it races the expiry
		c.endHold(c.own, ending)
	}
}

func (c *client) placeHold() {
	l := c.anyLeg()
	for l.from == outside {
		l = c.anyLeg()
	}
	l.kind, l.lapses = placeHold, c.dice.IntN(4) == 0
	c.ownSince = c.now()
	if p := c.ask(c.anyGateway(), placeHold, []leg{l}); p.id != "" {
		c.own = p
		c.hold.Store(p)
	}
}

func (c *client) endHold(hold *posting, kind string) {
	held := hold.legs[0]
	l := leg{kind: kind, of: hold.id, from: held.from, to: held.to}
	expiry := l
	if expiry.kind = expireHold; kind == captureHold {
		l.amount, l.keep = 1+c.dice.Int64N(held.amount), c.dice.IntN(2) == 0
	}
	p := c.ask(c.anyGateway(), kind, []leg{l})
	if ended := p.refusal == "HOLD_ENDED" || p.refusal == "" && !l.keep; ended && hold == c.own {
		if c.own = nil; held.lapses {
			c.record(c.ownSince, []posting{{legs: []leg{expiry}}})
		}
	}
}

func (c *client) readAny() { c.read(c.dice.IntN(circleWallets)) }

func (c *client) read(wallet int) {
	var data struct {
		Wallet struct {
			Balance int64 `json:",string"`
			Held    int64 `json:",string"`
		}
	}
	began := c.now()
	c.insist(c.anyGateway(), "query($owner: String, $asset: String) { wallet(owner: $owner, asset: $asset) { balance held } }",
		object{"owner": c.owner(wallet), "asset": c.asset.code}, &data)
	c.record(began, reading{wallet, data.Wallet.Balance, data.Wallet.Held})
	c.count(requests, 1)
	c.count("readings", 1)
}

// ask makes one request, with a new key for each posting, and returns the first posting with its answer.
// One request in ten goes to two gateways at once, which must agree.
func (c *client) ask(via int, mutation string, legs ...[]leg) *posting {
	postings, inputs := make([]posting, len(legs)), make([]object, len(legs))
	for i := range legs {
		c.keys++
		postings[i] = posting{key: fmt.Sprintf("%d-%d-%d", c.number, c.seat, c.keys), legs: legs[i]}
		inputs[i] = c.input(mutation, postings[i])
	}

	var twin sync.WaitGroup
	var echo []payload
	defer twin.Wait()
	began, twice := c.now(), c.dice.IntN(10) == 0
	if twice {
		twin.Go(func() { echo = c.twin.mutate(via+1, mutation, inputs) })
	}
	payloads := c.mutate(via, mutation, inputs)
	for i, p := range payloads {
		postings[i].answer = answer{p.Result.ID, p.Error.Code}
	}
	c.record(began, postings)
	c.count(requests, 1)
	c.count(operations, len(postings))

	if twin.Wait(); twice {
		agree := func(a, b payload) bool {
			return a.Result == b.Result && a.Error == b.Error && (a.Replayed || b.Replayed)
		}
		assert.True(c.t, slices.EqualFunc(payloads, echo, agree), "two copies of %s were both decided:\n%.300s\n%.300s",
			postings[0].key, fmt.Sprint(payloads), fmt.Sprint(echo))
	} else if payloads[0].Replayed {
		c.count(lostAnswers, 1)
	}
	return &postings[0]
}

// record adds to the history an operation that took effect between began and now.
func (c *client) record(began int64, operation any) {
	entry := porcupine.Operation{ClientId: c.seat, Input: operation, Call: began, Return: c.now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history = append(c.history, entry)
}
