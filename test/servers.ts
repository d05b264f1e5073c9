/** One Kafka and one Redis for the whole run, started when a suite first asks. Give each test its own topic prefix. */
export async function sharedServers(): Promise<{ kafka: string[]; redis: string }> {
  const response = await fetch(process.env.SHARED_SERVERS_URL ?? '');
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as { kafka: string[]; redis: string };
}
