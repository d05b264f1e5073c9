import { BlockList, isIP } from 'node:net';

/** Returns the test of whether an IP address is one of `ranges`, each an address or a CIDR range. */
export function addressMatcher(ranges: readonly string[]): (address: string | undefined) => boolean {
  const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const range of ranges) {
    const [address, bits] = range.split('/');
    if (bits) list.addSubnet(address, Number(bits), family(address));
    else list.addAddress(address, family(address));
  }
  return (address) => address !== undefined && isIP(address) !== 0 && list.check(address, family(address));
}

const isLoopbackAddress = addressMatcher(['127.0.0.0/8', '::1']);

/** Whether a host name or address can only mean this machine. */
export function isLoopback(host: string): boolean {
  return host.toLowerCase() === 'localhost' || isLoopbackAddress(host.replace(/^\[(.*)\]$/, '$1'));
}
