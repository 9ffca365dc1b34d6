-- All that a worker has to say and to ask, in one step: its sign of life, its commits, and new leases.

local HUNGER_LASTS, STARVED_AFTER, RESERVED_FOR = 250, 1000, 250
local CRASHES_TO_BE_ALONE, QUEUE_TARGET, PUSHED_AT_ONCE = 2, 10000, 200
local REMOVALS = { list = 'LREM', set = 'SREM', zset = 'ZREM' }

expect_job(text())
local me, token, wanted, idle_for, version = text(), number(), number(), number(), number()
local is_hungry, is_repeat, is_waiting, wants_news = flag(), flag(), flag(), flag()
local items_key, start_key = text(), text()
first_pace = { delay = number(), jitter = number(), epoch = job.epoch }
local my_leases = prefix .. 'leases:' .. me
if cursor < #ARGV then
  expect(job.seen_key, 'set')
  if items_key ~= '' then expect(items_key, 'list') end
end

-- The first write needs memory, so that a full Redis refuses the whole script.
local was_absent = call('ZADD', prefix .. 'workers', now, me)
local was_applied = is_repeat and tonumber(call('HGET', prefix .. 'calls', me)) == token

local function end_lease(key, id, name)
  call('HDEL', key, id)
  local host = host_named(name)
  host.leased, job.leased = host.leased - 1, job.leased - 1
end

local function fail(entry, reason)
  call('HSET', prefix .. 'failed', string.sub(entry, 1, 12), reason .. '\0' .. string.sub(entry, 13))
end

-- Queues again what a worker holds, but for what it is to keep.
local function take_back(worker, has_crashed, kept)
  local key = prefix .. 'leases:' .. worker
  for _, packed in ipairs(call('HVALS', key)) do
    local given_with, name, score, entry = cmsgpack.unpack(packed)
    local id = string.sub(entry, 1, 12)
    if kept[id] ~= given_with then
      end_lease(key, id, name)
      local crashes = call('HINCRBY', prefix .. 'crashes', id, has_crashed and 1 or 0)
      job.crashed, job.queued = 1, job.queued + 1
      if crashes > CRASHES_TO_BE_ALONE then
        fail(entry, 'three workers died with it, the last while it had no other request')
        call('HDEL', prefix .. 'crashes', id)
        count('loss_count', 1)
        count('scheduler/set_aside', 1)
        job.queued = job.queued - 1
      elseif crashes == CRASHES_TO_BE_ALONE then
        job.suspects = call('RPUSH', prefix .. 'suspects', cmsgpack.pack(name, score, entry))
      else
        put(name, score, entry)
      end
    end
  end
end

local function dismiss(worker, has_crashed)
  take_back(worker, has_crashed, {})
  call('ZREM', prefix .. 'workers', worker)
  call('ZREM', prefix .. 'hungry', worker)
  call('HDEL', prefix .. 'calls', worker)
  if job.tester == worker then job.tester = '' end
end

-- If nobody was heard for a while, Redis itself may have been away, so the others get time to come back.
if now - job.heard > job.lease_time * 0.3 then
  for _, worker in ipairs(call('ZRANGEBYSCORE', prefix .. 'workers', '-inf', now - job.lease_time * 0.7)) do
    call('ZADD', prefix .. 'workers', now - job.lease_time * 0.7, worker)
  end
end
job.heard = math.floor(now)
for _, worker in ipairs(call('ZRANGEBYSCORE', prefix .. 'workers', '-inf', now - job.lease_time)) do
  dismiss(worker, true)
end

local others_changes = {}
if job.version > version then
  others_changes = call('ZRANGEBYSCORE', prefix .. 'changes', version + 1, '+inf')
end
local my_changes, outcomes, is_leaving = {}, {}, false

-- Each says whether the commit that follows is to be applied.
local fences = {}

function fences.lease()
  local id, given_with, mark, is_leaf, claimed, failure = text(), number(), text(), flag(), text(), text()
  local packed = call('HGET', my_leases, id)
  if not packed then return false end
  local held_with, name, _, entry = cmsgpack.unpack(packed)
  if held_with ~= given_with then return false end
  end_lease(my_leases, id, name)
  count('scheduler/dequeued', 1)
  if job.crashed == 1 then call('HDEL', prefix .. 'crashes', id) end
  if mark ~= '' then call(is_leaf and 'SREM' or 'SADD', prefix .. 'revisit', mark) end
  if claimed ~= '' then call('HDEL', prefix .. 'claims', claimed) end
  if failure ~= '' then fail(entry, failure) end
  return true
end

-- The position in `start` is its own fence: whoever brings the next batch is right.
function fences.start()
  local round, from, to, ended = number(), number(), number(), number()
  if round ~= job.round or job.start_ended == 1 or to < job.start_done then return false end
  if from > job.start_done then return 'gap' end
  if to == job.start_done and (from < to or was_applied) and ended == 0 then return false end
  job.start_done, job.start_ended = to, ended
  return true
end

function fences.none()
  call('HSET', prefix .. 'calls', me, token)
  return not was_applied
end

local function write_value()
  local key, exists, value = text(), flag(), text()
  if exists then
    call('HSET', prefix .. 'values', key, value)
    call('ZADD', prefix .. 'keys', 0, key)
  else
    call('HDEL', prefix .. 'values', key)
    call('ZREM', prefix .. 'keys', key)
  end
  -- Plugins read their stores from Redis each time. Only the host keeps copies.
  if string.sub(key, 1, 6) ~= 'store/' then
    job.version, my_changes[key] = job.version + 1, true
    call('ZADD', prefix .. 'changes', job.version, key)
  end
end

local function change_counter()
  local name, change, value = text(), text(), text()
  if change == '+' then return count(name, tonumber(value)) end
  local held = change == '^' and tonumber(call('HGET', prefix .. 'stats', name))
  if not held or held + (sums[name] or 0) < tonumber(value) then
    sums[name] = nil
    call('HSET', prefix .. 'stats', name, value)
  end
end

local steps = {}

function steps.commit()
  local is_valid, length = fences[text()](), number()
  outcomes[#outcomes + 1] = is_valid == 'gap' and 'g' or is_valid and 'y' or 'n'
  if is_valid ~= true then
    cursor = cursor + length
    return
  end
  for _ = 1, number() do enqueue(false) end
  for _ = 1, number() do call('RPUSH', items_key, text()) end
  for _ = 1, number() do write_value() end
  for _ = 1, number() do change_counter() end
end

-- An entry of the start key, and the request that the worker made of it, if it could.
function steps.pushed()
  local entry, has_request = text(), flag()
  local removal, is_mine = REMOVALS[call('TYPE', start_key).ok], false
  if removal == 'LREM' then
    is_mine = call(removal, start_key, 1, entry) == 1
  elseif removal then
    is_mine = call(removal, start_key, entry) == 1
  end
  if has_request and is_mine then enqueue(true) elseif has_request then cursor = cursor + 5 end
end

local function wait_gap(host)
  host.not_before = math.max(host.not_before, now + host.delay * (1 + host.jitter * (clock[2] * 7919 % 1000) / 2000))
end

-- A host gets the gentlest pace that any live worker asks for.
function steps.pace()
  local name, mine = text(), { number(), number(), number() }
  local host, packed = host_named(name), call('HGET', prefix .. 'paces', name)
  local paces = packed and cmsgpack.unpack(packed) or {}
  paces[me], host.slots, host.delay, host.jitter = mine, mine[1], mine[2], mine[3]
  for worker, pace in pairs(paces) do
    if call('ZSCORE', prefix .. 'workers', worker) then
      host.slots, host.delay = math.min(host.slots, pace[1]), math.max(host.delay, pace[2])
    else
      paces[worker] = nil
    end
  end
  call('HSET', prefix .. 'paces', name, cmsgpack.pack(paces))
  if host.leased > 0 then wait_gap(host) end
end

function steps.pause()
  local host = host_named(text())
  host.not_before = math.max(host.not_before, now + number())
end

-- After an outage: the leases that the worker knows of. Others were in an answer that it never got.
function steps.holding()
  local kept = {}
  for _ = 1, number() do
    local id = text()
    kept[id] = number()
  end
  take_back(me, false, kept)
end

function steps.leave()
  dismiss(me, false)
  is_leaving, wanted = true, 0
  if flag() and is_drained() then job.finished = 1 end
end

while cursor < #ARGV do steps[text()]() end

local function due(key)
  return call('ZRANGEBYSCORE', prefix .. key, '-inf', now, 'LIMIT', 0, 1000)
end

for _, packed in ipairs(due('delayed')) do
  call('ZREM', prefix .. 'delayed', packed)
  put(cmsgpack.unpack(packed))
end
for _, name in ipairs(due('sleeping')) do host_named(name) end
settle()

local leases, held = {}, call('HLEN', my_leases)

local function lease(name, host, score, entry)
  call('HSET', my_leases, string.sub(entry, 1, 12), cmsgpack.pack(token, name, score, entry))
  host.leased, job.leased, job.queued, job.finished = host.leased + 1, job.leased + 1, job.queued - 1, 0
  wait_gap(host)
  leases[#leases + 1], held = entry, held + 1
end

-- The most that this worker may hold: one more than the poorest other worker that wants work.
-- A score in `hungry` is the number of leases, and as its fraction the time of the last one.
local function fair_share()
  local poorest = call('ZRANGE', prefix .. 'hungry', 0, 3, 'WITHSCORES')
  for index = 1, #poorest, 2 do
    local worker, score = poorest[index], tonumber(poorest[index + 1])
    if worker ~= me and (tonumber(call('ZSCORE', prefix .. 'workers', worker)) or 0) > now - HUNGER_LASTS then
      local is_starved = score < 1 and now - score * 1e13 > STARVED_AFTER
      return is_starved and idle_for < STARVED_AFTER and 0 or math.floor(score) + 1
    elseif worker ~= me then
      call('ZREM', prefix .. 'hungry', worker)
    end
  end
  return math.huge
end

-- One worker at a time empties its hands, and then takes the suspects one by one.
if job.suspects > 0 and job.tester == '' and wanted > 0 then job.tester = me end
if job.suspects == 0 and job.tester == me and held == 0 then job.tester = '' end
local share = job.tester == me and 0 or fair_share()
if job.tester == me and held == 0 and wanted > 0 then
  local name, score, entry = cmsgpack.unpack(call('LINDEX', prefix .. 'suspects', 0))
  local host = host_named(name)
  host.reserved = now + RESERVED_FOR
  if host.leased < host.slots and host.not_before <= now then
    call('LPOP', prefix .. 'suspects')
    job.suspects, host.reserved = job.suspects - 1, 0
    lease(name, host, score, entry)
  end
end

local best = call('ZRANGE', prefix .. 'ready', 0, 0)[1]
while best and #leases < wanted and held < share do
  local name = string.sub(best, 13)
  local host = host_named(name)
  local head = host.leased < host.slots and call('ZPOPMIN', prefix .. 'queue:' .. name) or {}
  if head[1] then lease(name, host, head[2], head[1]) end
  settle()
  best = call('ZRANGE', prefix .. 'ready', 0, 0)[1]
end
local has_more = best and held < share
if (is_hungry or #leases < wanted) and not has_more and not is_leaving and job.tester ~= me then
  call('ZADD', prefix .. 'hungry', held + (now - (leases[1] and 0 or idle_for)) / 1e13, me)
else
  call('ZREM', prefix .. 'hungry', me)
end

local pushed = {}
if is_drained() or wants_news and job.queued < QUEUE_TARGET then
  local kind = call('TYPE', start_key).ok
  pushed = kind == 'list' and call('LRANGE', start_key, 0, PUSHED_AT_ONCE - 1)
    or kind == 'zset' and call('ZREVRANGE', start_key, 0, PUSHED_AT_ONCE - 1)
    or kind == 'set' and call('SRANDMEMBER', start_key, PUSHED_AT_ONCE)
    or {}
end
local is_done = is_drained() and not pushed[1]
if is_done and is_waiting then job.finished = 1 end
save()

local wait = 1000000
for _, key in ipairs(has_more and {} or { 'sleeping', 'delayed' }) do
  local first = call('ZRANGE', prefix .. key, 0, 0, 'WITHSCORES')[2]
  if first then wait = math.min(wait, math.max(0, math.ceil(first - now))) end
end
local changes = {}
for _, key in ipairs(others_changes) do
  if not my_changes[key] then changes[#changes + 1] = { key, call('HGET', prefix .. 'values', key) } end
end

-- Counters go back only where a decision rests on them, and all of them now and then.
local stats = {}
if wants_news then
  stats = call('HGETALL', prefix .. 'stats')
else
  local names = {
    'response_received_count', 'item_scraped_count', 'downloader/response_bytes', 'loss_count', 'scheduler/enqueued',
  }
  for index, value in ipairs(call('HMGET', prefix .. 'stats', unpack(names))) do
    if value then
      stats[#stats + 1] = names[index]
      stats[#stats + 1] = value
    end
  end
end

return {
  table.concat(outcomes), leases, changes, stats, pushed,
  { has_more and 1 or 0, is_done and 1 or 0, was_absent, wait, job.queued, job.version, job.round },
}
