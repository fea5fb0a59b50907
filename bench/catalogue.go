package main

import "context"

// row is one line of the width scenario.
type row struct {
	name       string
	operations []operation
	run        func(ctx context.Context, w *widthRig, name string) error
}

// sent is a row whose clients each send the operations in turn, timed together.
func sent(name string, clients int, operations ...operation) row {
	return row{name, operations, func(ctx context.Context, w *widthRig, name string) error {
		return w.measureAs(ctx, name, load{clients: clients, step: w.chain(operations...)})
	}}
}

func busy(name string, operations ...operation) row { return sent(name, 64, operations...) }

const (
	aCent        = `asset:"USD",amount:"0.01"`
	payment      = `from:{owner:$payer},to:{owner:$payee},` + aCent
	refundable   = `idempotencyKey:$usedKey,reference:$usedKey,from:{owner:"u0"},to:{owner:"u1"},asset:"USD",amount:"100.00"`
	walletFields = `{id balance held available version status asset{code}}`
	entryPage    = `{nodes{id amount balanceAfter createdAt counterparty{owner}} pageInfo{endCursor}}`
	legFields    = `{id memo createdAt legs{kind amount from{owner} to{owner}}}`
	holdFields   = `{id amount status from{owner} to{owner}}`
	planFields   = `{id status start legs{amount}}`
	longWallet   = `wallet(asset:"USD",owner:"u0")`
	posted       = `transaction{id}`
	anyPage      = `"nodes":` // wanted where a filter matches nothing, the case in which a scan costs most
)

var (
	transfer       = mutation(`transfer(input:{idempotencyKey:$key,`+payment+`})`, posted)
	keyedTransfer  = mutation(`transfer(input:{`+refundable+`})`, posted+` replayed`)
	placeHold      = mutation(`placeHold(input:{idempotencyKey:$key,reference:$key,`+payment+`})`, `hold{id}`)
	createSchedule = mutation(`createSchedule(input:{idempotencyKey:$key,start:$start,timeZone:"UTC",legs:[{transfer:{`+payment+`}}]})`, `schedule{id}`)
	createEndpoint = mutation(`createWebhookEndpoint(input:{idempotencyKey:$key,url:$url,events:[TRANSACTION_POSTED]})`, `endpoint{id}`)
	deleteEndpoint = mutation(`deleteWebhookEndpoint(id:$newID)`, ``)
	postMany       = operation{document: `mutation{postMany(inputs:$inputs){transaction{id} error{code}}}`, times: 100}
	defineAsset    = mutation(`defineAsset(input:{code:"GEM",scale:0,name:$key})`, `asset{id}`)
)

var catalogue = []row{
	busy("viewer", query(`viewer{subject roles}`).wanting(`"subject":`)),
	busy("node", query(`node(id:$transactionID){id}`)),
	busy("asset", query(`asset(code:"USD"){id scale}`)),
	busy("assets", query(`assets{id scale}`)),
	busy("wallet by id", query(`wallet(id:$walletID)`+walletFields)),
	busy("wallet by owner", query(`wallet(asset:"USD",owner:$payer)`+walletFields)),
	busy("balanceAt", query(longWallet+`{id balanceAt(time:$time)}`)),
	busy("entries", query(longWallet+`{entries`+entryPage+`}`)),
	busy("entries, deep", query(longWallet+`{entries(after:$deepCursor)`+entryPage+`}`).wanting(anyPage)),
	busy("entries since", query(longWallet+`{entries(since:$time,order:OLDEST_FIRST)`+entryPage+`}`)),
	busy("entries until", query(longWallet+`{entries(until:$time)`+entryPage+`}`).wanting(anyPage)),
	busy("100 entries in full", query(longWallet+`{entries(first:100){nodes{id amount transaction`+legFields+`}}}`)),
	busy("wallet's holds", query(longWallet+`{holds{nodes`+holdFields+`}}`)),
	busy("wallet's holds, status", query(longWallet+`{holds(status:EXPIRED){nodes`+holdFields+`}}`).wanting(anyPage)),
	busy("wallets", query(`wallets{nodes`+walletFields+`}`)),
	busy("wallets, owner", query(`wallets(owner:$payer){nodes`+walletFields+`}`)),
	busy("wallets, asset", query(`wallets(asset:"GEM"){nodes`+walletFields+`}`).wanting(anyPage)),
	busy("transaction", query(`transaction(id:$transactionID)`+legFields)),
	busy("transaction's refunds", query(`transaction(id:$transactionID){id refunds{nodes{id}}}`)),
	busy("transactions", query(`transactions{nodes`+legFields+`}`)),
	busy("transactions, reference", query(`transactions(reference:$usedKey){nodes`+legFields+`}`)),
	busy("transactions since", query(`transactions(since:$time,order:OLDEST_FIRST){nodes`+legFields+`}`)),
	busy("transactions until", query(`transactions(until:$time){nodes`+legFields+`}`).wanting(anyPage)),
	busy("outcome", query(`outcome(idempotencyKey:$usedKey){result{id}}`)),
	busy("check", query(`check(legs:[{transfer:{`+payment+`}}]){code}`).wanting(`"check":null`)),
	busy("hold", query(`hold(id:$holdID)`+holdFields)),
	busy("holds", query(`holds{nodes`+holdFields+`}`)),
	busy("holds, status", query(`holds(status:EXPIRED){nodes`+holdFields+`}`).wanting(anyPage)),
	busy("holds, reference", query(`holds(reference:$key){nodes`+holdFields+`}`).wanting(anyPage)),
	busy("schedule", query(`schedule(id:$scheduleID){id upcoming runs{nodes{number}}}`)),
	busy("schedules", query(`schedules{nodes`+planFields+`}`)),
	busy("schedules, wallet", query(`schedules(walletId:$walletID){nodes`+planFields+`}`).wanting(anyPage)),
	busy("schedules, status", query(`schedules(status:PAUSED){nodes`+planFields+`}`).wanting(anyPage)),
	busy("webhookEndpoints", query(`webhookEndpoints{id deliveries{nodes{id status}}}`)),
	busy("deliveries, status", query(`webhookEndpoints{id deliveries(status:FAILED){nodes{id}}}`)),

	sent("defineAsset", 1, defineAsset),
	busy("openWallet, new", mutation(`openWallet(input:{asset:"USD",owner:$key})`, `wallet{id}`)),
	busy("openWallet, existing", mutation(`openWallet(input:{asset:"USD",owner:$payer})`, `wallet{id}`)),
	busy("freeze + thaw",
		mutation(`setWalletStatus(input:{walletId:$walletID,status:FROZEN})`, `wallet{id}`),
		mutation(`setWalletStatus(input:{walletId:$newID,status:ACTIVE})`, `wallet{id}`)),
	busy("set + clear a limit",
		mutation(`setWalletLimits(input:{walletId:$walletID,limits:{perDay:"1000.00"}})`, `wallet{id}`),
		mutation(`setWalletLimits(input:{walletId:$newID,limits:{perDay:null}})`, `wallet{id}`)),
	busy("deposit", mutation(`deposit(input:{idempotencyKey:$key,to:{owner:$payee},`+aCent+`})`, posted)),
	busy("withdraw", mutation(`withdraw(input:{idempotencyKey:$key,from:{owner:$payer},`+aCent+`})`, posted)),
	busy("transfer", transfer),
	busy("transfer, refused", mutation(`transfer(input:{idempotencyKey:$key,from:{owner:$payer},to:{owner:$payee},asset:"USD",amount:"9999999999.00"})`, posted).
		wanting(`"INSUFFICIENT_BALANCE"`)),
	busy("transfer, replayed", keyedTransfer.wanting(`"replayed":true`)),
	sent("post, 100 legs", 4, mutation(`post(input:{idempotencyKey:$key,legs:$legs})`, posted)),
	sent("postMany, 100 postings", 4, postMany),
	busy("refund", mutation(`refund(input:{idempotencyKey:$key,transactionId:$transactionID,amount:"0.01"})`, posted)),
	busy("hold + capture", placeHold, mutation(`captureHold(input:{idempotencyKey:$key,holdId:$newID})`, posted)),
	busy("hold + release", placeHold, mutation(`releaseHold(input:{idempotencyKey:$key,holdId:$newID})`, `hold{id}`)),
	busy("schedule's 4 steps", createSchedule,
		mutation(`pauseSchedule(id:$newID)`, ``), mutation(`resumeSchedule(id:$newID)`, ``), mutation(`cancelSchedule(id:$newID)`, ``)),
	sent("endpoint's 3 steps", 1, createEndpoint, mutation(`updateWebhookEndpoint(input:{id:$newID,rotateSecret:true})`, `secret`), deleteEndpoint),
	sent("redeliver", 1, mutation(`redeliver(id:$deliveryID)`, `delivery{id}`)),

	opened("walletChanged, opened", `subscription($id:ID!){walletChanged(id:$id){balance}}`),
	opened("entryPosted, opened", `subscription($id:ID!){entryPosted(walletId:$id,afterSequence:0){amount}}`),
	{name: "transfer, RS256 owners", run: ownersTransfer},
	{name: "transfer, watched", run: watchedTransfers},
}
