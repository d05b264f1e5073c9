-- For each patient, the head and the log, or nothing.
if version ~= expected then return lost() end
local states = {}
for index = 3, #ARGV do
  local patient = ARGV[index]
  local stored = redis.call('HMGET', snapshot, 'h:' .. patient, 'n:' .. patient)
  states[index - 2] = {}
  if stored[1] then
    local log = redis.call('GET', logs .. patient) or ''
    if #log ~= tonumber(stored[2]) then return discard() end
    states[index - 2] = { stored[1], log }
  end
end
return states
