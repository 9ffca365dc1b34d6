-- What both scripts start with: their arguments, the job's own state, and its queues.
-- docs/jobs.md lists the keys. Times are milliseconds on the server's clock, so workers' clocks do not matter.

local call = redis.call
local prefix, cursor = ARGV[1], 1
local clock = call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000

local function text()
  cursor = cursor + 1
  return ARGV[cursor]
end

local function number()
  return tonumber(text())
end

local function flag()
  return text() == '1'
end

local TEXTS = { 'id', 'order', 'seen_key', 'starter', 'tester' }
local NUMBERS = {
  'lease_time', 'logs_marks', 'made_fresh', 'requests', 'queued', 'leased', 'suspects', 'crashed', 'version',
  'round', 'epoch', 'start_done', 'start_ended', 'finished', 'heard',
}
local job, loaded = {}, {}

local function load_job()
  local texts, numbers = call('HMGET', prefix .. 'job', unpack(TEXTS)), call('HMGET', prefix .. 'job', unpack(NUMBERS))
  for index, name in ipairs(TEXTS) do job[name] = texts[index] or '' end
  for index, name in ipairs(NUMBERS) do job[name] = tonumber(numbers[index]) or 0 end
  for name, value in pairs(job) do loaded[name] = value end
end

-- Redis does not undo a script that fails, so a key that others write to is checked before anything changes.
local function expect(key, kind)
  local found = call('TYPE', key).ok
  if found ~= kind and found ~= 'none' then
    error({ err = 'WRONGTYPE ' .. key .. ' is a ' .. found .. ', not a ' .. kind })
  end
end

local sums = {}

local function count(name, amount)
  sums[name] = (sums[name] or 0) + amount
end

-- A host has one slot until a worker gives its pace.
local first_pace = { slots = 1, delay = 0, jitter = 0 }
local hosts, unsettled = {}, {}

local function host_named(name)
  local host = hosts[name]
  if not host then
    host = { leased = 0, not_before = 0, reserved = 0, listed = '', wakes = 0 }
    local packed = call('HGET', prefix .. 'hosts', name)
    if packed then
      host.leased, host.not_before, host.reserved, host.listed, host.wakes, host.epoch, host.slots, host.delay,
        host.jitter = cmsgpack.unpack(packed)
    end
    hosts[name] = host
  end
  -- The pace of workers that have all left does not bind the next ones.
  if host.epoch ~= job.epoch then
    host.epoch, host.slots, host.delay, host.jitter = first_pace.epoch or -1, 1, first_pace.delay, first_pace.jitter
  end
  unsettled[name] = host
  return host
end

-- Lists each changed host where it belongs: as ready under its best request, as sleeping, or nowhere.
local function settle()
  for name, host in pairs(unsettled) do
    local head = host.leased < host.slots and call('ZRANGE', prefix .. 'queue:' .. name, 0, 0, 'WITHSCORES') or {}
    local listed, wakes = '', 0
    if head[1] then
      local at = math.max(host.not_before, host.reserved)
      if at > now then wakes = at else listed = string.sub(head[1], 1, 12) .. name end
    end
    if listed ~= host.listed then
      if host.listed ~= '' then call('ZREM', prefix .. 'ready', host.listed) end
      if listed ~= '' then call('ZADD', prefix .. 'ready', head[2], listed) end
    end
    if wakes > 0 and wakes ~= host.wakes then
      call('ZADD', prefix .. 'sleeping', wakes, name)
    elseif wakes ~= host.wakes then
      call('ZREM', prefix .. 'sleeping', name)
    end
    host.listed, host.wakes = listed, wakes
  end
  unsettled = {}
end

local function put(name, score, entry)
  call('ZADD', prefix .. 'queue:' .. name, score, entry)
  host_named(name)
end

-- True if the mark is new.
local function set_mark(mark)
  local is_new = call('SADD', job.seen_key, mark) == 1
  if is_new and job.logs_marks == 1 then call('RPUSH', prefix .. 'marks', mark) end
  return is_new
end

-- Reads a request from the arguments, and queues it unless it is a duplicate. Its entry starts with twelve hex
-- digits, which are its id and order it among those of the same score.
local function enqueue(even_if_seen)
  local mark, name, priority, delay, request = text(), text(), number(), number(), text()
  if mark ~= '' and not set_mark(mark) and not even_if_seen then
    count('dupefilter/filtered', 1)
    return false
  end
  job.requests, job.queued = job.requests + 1, job.queued + 1
  local entry = string.format('%012x', job.order == 'dfs' and 2 ^ 48 - job.requests or job.requests) .. request
  local score = job.order == 'priority' and tostring(0 - priority) or '0'
  if delay > 0 then
    call('ZADD', prefix .. 'delayed', now + delay, cmsgpack.pack(name, score, entry))
  else
    put(name, score, entry)
  end
  count('scheduler/enqueued', 1)
  return true
end

local function is_drained()
  return job.start_ended == 1 and job.queued == 0 and job.leased == 0
end

local function save()
  settle()
  for name, host in pairs(hosts) do
    call('HSET', prefix .. 'hosts', name, cmsgpack.pack(host.leased, host.not_before, host.reserved, host.listed,
      host.wakes, host.epoch, host.slots, host.delay, host.jitter))
  end
  for name, sum in pairs(sums) do
    local amount = string.format('%.0f', sum)
    -- A counter that holds something other than an integer counts as 0.
    if type(redis.pcall('HINCRBY', prefix .. 'stats', name, amount)) == 'table' then
      call('HSET', prefix .. 'stats', name, amount)
    end
  end
  local changed = {}
  for name, value in pairs(job) do
    if value ~= loaded[name] then
      changed[#changed + 1] = name
      changed[#changed + 1] = value
    end
  end
  if changed[1] then call('HSET', prefix .. 'job', unpack(changed)) end
end

local function expect_job(id)
  if job.id ~= id then
    error({ err = 'JOBGONE the job is no longer there: Redis has lost its data, or the job was forgotten' })
  end
end

load_job()
