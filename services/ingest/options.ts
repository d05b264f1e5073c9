import type { FeedOptions } from '../../shared/feeds/settings';
import type { HttpOptions } from '../../shared/http/server';

export interface IngestOptions extends HttpOptions, FeedOptions {
  mllpPort?: number;
  /** Addresses and CIDR ranges. */
  mllpAllow?: string[];
  mllpClientCa?: string;
  mllpPlain?: boolean;
  /** For a frame or a body. */
  maxMessageMb: number;
  /** For MLLP connections, and for HTTP requests that send. */
  maxConnections: number;
  frameSeconds: number;
}

export const MLLP_PORT = 2575;

export const maxMessageBytes = ({ maxMessageMb }: IngestOptions): number => Math.floor(maxMessageMb * 1024 * 1024);
