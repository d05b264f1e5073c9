declare const stopSharedServers: () => Promise<void>;

export default () => stopSharedServers();
