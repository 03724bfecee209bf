/** How a backend fails. Any other error means that the server cannot be used for now, and is tried again. */

/** The server understood and said no, so asking again will not help. */
export class Refusal extends Error {}

/** The server failed on this request. It may manage others. */
export class ServerFault extends Error {}

export class ConnectionLost extends Error {}
