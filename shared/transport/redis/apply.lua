-- Applies the next committed part. parts.ts writes them.
local APPEND, DELETE = 0, 2

return change(function()
  local part = redis.call('LPOP', queue)
  if not part then return discard() end
  local at = 1
  while at <= #part do
    local kind, expires, patient, head, log
    kind, expires, patient, head, log, at = struct.unpack('<BdI4c0I4c0I4c0', part, at)
    if kind == DELETE then
      redis.call('HDEL', snapshot, 'h:' .. patient, 'n:' .. patient)
      redis.call('UNLINK', logs .. patient)
    elseif kind == APPEND and redis.call('HINCRBY', snapshot, 'n:' .. patient, #log) > #log then
      redis.call('HSET', snapshot, 'h:' .. patient, head)
      redis.call('APPEND', logs .. patient, log)
    else
      redis.call('HSET', snapshot, 'h:' .. patient, head, 'n:' .. patient, #log)
      redis.call('SET', logs .. patient, log)
    end
    if expires == math.huge then
      redis.call('ZREM', expiries, patient)
    else
      redis.call('ZADD', expiries, expires, patient)
    end
  end
  redis.call('HINCRBY', snapshot, 'unapplied', -1)
end)
