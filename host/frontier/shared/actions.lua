-- The rare things that are done to a job. The first argument names one.

local OWN_KEYS = {
  'job', 'record', 'stats', 'workers', 'hungry', 'calls', 'hosts', 'paces', 'ready', 'sleeping', 'delayed', 'suspects',
  'crashes', 'failed', 'claims', 'unique', 'revisit', 'marks', 'values', 'keys', 'changes', 'feeds',
}

local function unmark_all(pop, key)
  repeat
    local marks = call(pop, prefix .. key, 1000) or {}
    if marks[1] then call('SREM', job.seen_key, unpack(marks)) end
  until not marks[1]
end

-- A set that the operator named may be shared, so it loses only the marks that this job put there.
local function forget(seen_key, is_named)
  if job.logs_marks == 1 then unmark_all('LPOP', 'marks') end
  if not is_named then call('UNLINK', seen_key) end
  for _, name in ipairs(call('HKEYS', prefix .. 'hosts')) do call('UNLINK', prefix .. 'queue:' .. name) end
  for _, worker in ipairs(call('ZRANGE', prefix .. 'workers', 0, -1)) do call('UNLINK', prefix .. 'leases:' .. worker) end
  for _, key in ipairs(OWN_KEYS) do call('UNLINK', prefix .. key) end
  load_job()
end

local function starts_again(is_wished)
  local pages, tried = unpack(call('HMGET', prefix .. 'stats', 'response_received_count', 'scheduler/dequeued'))
  local was_in_vain = is_drained() and job.finished == 0 and tried and not pages
  return (is_wished and job.finished == 1 and job.leased == 0 or was_in_vain) and true or false
end

local actions = {}

-- Makes the job unless it is there, and gives its record. Of workers that start together, only one forgets.
function actions.create()
  local old_id, is_fresh, seen_key, is_named = text(), flag(), text(), flag()
  expect(seen_key, 'set')
  if is_fresh and job.id == old_id then forget(seen_key, is_named) end
  if job.id == '' then
    job.id, job.order, job.lease_time, job.seen_key = text(), text(), number(), seen_key
    job.logs_marks, job.made_fresh = is_named and 1 or 0, is_fresh and 1 or 0
    call('SET', prefix .. 'record', text())
  end
  return call('GET', prefix .. 'record')
end

-- The feeds that this round has begun.
function actions.feeds()
  return starts_again(flag()) and {} or call('SMEMBERS', prefix .. 'feeds')
end

function actions.join()
  expect_job(text())
  local me, again, start_key = text(), flag(), text()
  if starts_again(again) then
    unmark_all('SPOP', 'revisit')
    for _, key in ipairs({ 'stats', 'failed', 'feeds', 'crashes', 'claims' }) do call('UNLINK', prefix .. key) end
    job.round, job.start_done, job.start_ended, job.starter, job.crashed = job.round + 1, 0, 0, '', 0
  end
  if not is_drained() or call('EXISTS', start_key) == 1 then job.finished = 0 end
  if call('ZCARD', prefix .. 'workers') == 0 then job.epoch = job.epoch + 1 end
  call('ZADD', prefix .. 'workers', now, me)
  return { job.finished, job.round, job.lease_time, job.order }
end

-- How much of `start` to skip; -1 if another worker is at it, and -2 if it has ended.
function actions.take_start()
  expect_job(text())
  local me = text()
  if job.start_ended == 1 then return -2 end
  if job.starter ~= me and call('ZSCORE', prefix .. 'workers', job.starter) then return -1 end
  job.starter = me
  return job.start_done
end

-- The mark is set at once, and stays the request's own if that has to be done again.
function actions.claim()
  expect_job(text())
  local owner, mark = text(), text()
  if set_mark(mark) then
    call('HSET', prefix .. 'claims', mark, owner)
    call('SADD', prefix .. 'revisit', mark)
  end
  return call('HGET', prefix .. 'claims', mark) == owner and 1 or 0
end

-- For each value of `--unique`, whether this owner may emit it.
function actions.reserve()
  expect_job(text())
  local owner, is_final, answers = text(), flag(), {}
  while cursor < #ARGV do
    local mark = text()
    if is_final then call('HSETNX', prefix .. 'unique', mark, owner) end
    answers[#answers + 1] = (call('HGET', prefix .. 'unique', mark) or owner) == owner and 1 or 0
  end
  return answers
end

-- Each request comes with the id and the mark that it failed under, if it did.
function actions.add()
  expect_job(text())
  expect(job.seen_key, 'set')
  local added = 0
  while cursor < #ARGV do
    local failed_as, mark = text(), text()
    if failed_as ~= '' and call('HDEL', prefix .. 'failed', failed_as) == 0 then
      cursor = cursor + 5
    elseif enqueue(false) then
      call('SREM', prefix .. 'revisit', mark)
      added = added + 1
    end
  end
  return added
end

-- The fields of `Overview` in store.rs.
function actions.status()
  local last = tonumber(call('ZRANGE', prefix .. 'workers', -1, -1, 'WITHSCORES')[2]) or 0
  return {
    job.finished == 1 and is_drained() and 1 or 0,
    call('ZCOUNT', prefix .. 'workers', now - job.lease_time, '+inf'),
    job.queued + job.leased,
    call('HLEN', prefix .. 'failed'),
    math.floor(last),
    math.max(0, math.ceil(last + job.lease_time * 0.3 - now)),
    job.made_fresh,
  }
end

local answer = actions[text()]()
save()
return answer
