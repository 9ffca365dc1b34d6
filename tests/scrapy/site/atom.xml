<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>A</title><link href="/a"/></entry><entry><title>B</title></entry></feed>
