// An OpenSSL session cannot read on one thread while it writes on another, so the socket carries
// two sessions, one for each direction. Their handshakes come one after the other.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>

#include "remote/cuda/wire/channel.h"

namespace gantry::cuda {
namespace {

using Key = std::array<unsigned char, 32>;

constexpr std::string_view kIdentity = "gantry-cuda";
constexpr std::array<unsigned char, 2> kAes128GcmSha256{0x13, 0x01};  // RFC 8446, B.4
/// Records hold 16 KiB. This many of their bytes go to the kernel, or come from it, in one call.
constexpr std::size_t kBurstBytes = 256 << 10;
/// Well below the 2^24.5 records that one AES-GCM key may protect (RFC 8446, 5.5).
constexpr std::uint64_t kRecordsPerKey = 1 << 22;

void start_openssl() {
  // The program's own OpenSSL, if it has one, is another copy, and this one outlives main.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
}

/// One direction. Exceptions cannot pass through OpenSSL, so its reads note them in `failure_`.
class Session {
 public:
  Session(Channel& socket, const Key& key, Role role) : socket_(socket), key_(key) {
    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_method()),
                                                                    SSL_CTX_free);
    require(context && SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION) &&
            SSL_CTX_set_ciphersuites(context.get(), "TLS_AES_128_GCM_SHA256") &&
            SSL_CTX_set1_groups_list(context.get(), "X25519") &&
            SSL_CTX_set_num_tickets(context.get(), 0));
    SSL_CTX_clear_options(context.get(), SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    SSL_CTX_set_default_read_buffer_len(context.get(), kBurstBytes);
    ssl_.reset(SSL_new(context.get()));
    BIO* const bio = BIO_new(method());
    require(ssl_ && bio);
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_app_data(ssl_.get(), this);
    SSL_set_psk_use_session_callback(ssl_.get(), offer_key);
    SSL_set_psk_find_session_callback(ssl_.get(), find_key);
    // Nobody is trusted, so a server that shows a certificate in place of the key fails.
    if (role == Role::kClient) SSL_set_verify(ssl_.get(), SSL_VERIFY_PEER, nullptr);
    require((role == Role::kClient ? SSL_connect(ssl_.get()) : SSL_accept(ssl_.get())) == 1 &&
            SSL_session_reused(ssl_.get()));
    flush();
    // Not before now, or it would take bytes of the other session.
    SSL_set_read_ahead(ssl_.get(), 1);
  }

  std::size_t read_some(std::span<char> buffer) {
    std::size_t count = 0;
    require(SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &count));
    return count;
  }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      if (++records_ % kRecordsPerKey == 0) {
        require(SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_NOT_REQUESTED));
      }
      std::size_t count = std::min<std::size_t>(bytes.size(), SSL3_RT_MAX_PLAIN_LENGTH);
      require(SSL_write_ex(ssl_.get(), bytes.data(), count, &count));
      bytes.remove_prefix(count);
      if (sealed_.size() >= kBurstBytes) flush();
    }
  }

  void flush() {
    if (!sealed_.empty()) socket_.write({sealed_});
    sealed_.clear();
  }

 private:
  void require(bool condition) const {
    if (condition) return;
    const char* const reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    if (!failure_.empty()) throw LinkError(failure_);
    throw LinkError(std::string("TLS failed with `") + (reason ? reason : "wrong key") + "`");
  }

  static int receive(BIO* bio, char* buffer, std::size_t size, std::size_t* count) {
    Session& session = *static_cast<Session*>(BIO_get_data(bio));
    try {
      if (session.is_new()) session.flush();
      *count = session.socket_.read_some({buffer, size});
      return 1;
    } catch (const LinkError& error) {
      session.failure_ = error.what();
      return 0;
    }
  }

  /// After its handshake the inward session must leave the socket's writing to the other.
  bool is_new() const { return !SSL_get_read_ahead(ssl_.get()); }

  static const BIO_METHOD* method() {
    static const BIO_METHOD* const made = [] {
      BIO_METHOD* const method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "gantry");
      BIO_meth_set_read_ex(method, receive);
      BIO_meth_set_write_ex(method, [](BIO* bio, const char* bytes, size_t size, size_t* count) {
        static_cast<Session*>(BIO_get_data(bio))->sealed_.append(bytes, *count = size);
        return 1;
      });
      BIO_meth_set_ctrl(
          method, [](BIO*, int request, long, void*) -> long { return request == BIO_CTRL_FLUSH; });
      return method;
    }();
    return made;
  }

  static int find_key(SSL* ssl, const unsigned char*, std::size_t, SSL_SESSION** session) {
    const Key& key = static_cast<Session*>(SSL_get_app_data(ssl))->key_;
    *session = SSL_SESSION_new();
    return *session && SSL_SESSION_set1_master_key(*session, key.data(), key.size()) &&
           SSL_SESSION_set_cipher(*session, SSL_CIPHER_find(ssl, kAes128GcmSha256.data())) &&
           SSL_SESSION_set_protocol_version(*session, TLS1_3_VERSION);
  }

  static int offer_key(SSL* ssl, const EVP_MD*, const unsigned char** identity, std::size_t* size,
                       SSL_SESSION** session) {
    *identity = reinterpret_cast<const unsigned char*>(kIdentity.data());
    *size = kIdentity.size();
    return find_key(ssl, *identity, *size, session);
  }

  Channel& socket_;
  Key key_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_{nullptr, SSL_free};
  std::string sealed_, failure_;
  std::uint64_t records_ = 0;
};

class SecureChannel final : public Channel {
 public:
  SecureChannel(std::unique_ptr<Channel> socket, const Key& key, Role role)
      : socket_(std::move(socket)),
        to_server_(*socket_, key, role),
        to_client_(*socket_, key, role),
        inward_(role == Role::kClient ? to_client_ : to_server_),
        outward_(role == Role::kClient ? to_server_ : to_client_) {}

  std::size_t read_some(std::span<char> buffer) override { return inward_.read_some(buffer); }

  void write(std::initializer_list<std::string_view> parts) override {
    for (const std::string_view part : parts) outward_.write(part);
    outward_.flush();
  }

  void shut_down() override { socket_->shut_down(); }
  void set_patience(Patience patience) override { socket_->set_patience(patience); }

 private:
  std::unique_ptr<Channel> socket_;
  Session to_server_, to_client_;
  Session &inward_, &outward_;
};

}  // namespace

std::string new_key() {
  start_openssl();
  Key key;
  std::string text(2 * key.size(), '\0');
  if (RAND_bytes(key.data(), key.size()) != 1 ||
      !OPENSSL_buf2hexstr_ex(text.data(), text.size() + 1, nullptr, key.data(), key.size(), '\0')) {
    throw LinkError("the system has no random numbers for a key");
  }
  return text;
}

std::unique_ptr<Channel> secure_channel(int socket, const std::string& key, Role role,
                                        Patience patience) {
  start_openssl();
  Key bytes;
  std::size_t size = 0;
  if (!OPENSSL_hexstr2buf_ex(bytes.data(), bytes.size(), &size, key.c_str(), '\0') ||
      size != bytes.size()) {
    throw LinkError("the key is not 64 hexadecimal digits");
  }
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::unique_ptr<Channel> plain = plain_channel(socket, socket);
  plain->set_patience(patience);
  return std::make_unique<SecureChannel>(std::move(plain), bytes, role);
}

}  // namespace gantry::cuda
